//! The `[approvals]` table.

use super::error::ConfigError;
use super::source::Field;
use crate::model::approval::Approvals;

pub(super) const KEYS: [&str; 1] = ["level"];

pub(super) fn read(table: &Field) -> Result<Approvals, ConfigError> {
    let [level] = table.only(KEYS)?;
    let chosen = level.present(level.as_text().and_then(|name| name.parse().ok()), r#""off", "safe" or "full""#)?;
    Ok(Approvals { level: chosen.unwrap_or_default() })
}

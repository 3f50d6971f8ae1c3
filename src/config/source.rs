//! A parsed TOML file whose values know their line, so that every complaint can name it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use toml_edit::{Document, DocumentMut, Item};

use super::error::{ConfigError, closest, plain, unknown};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

pub(super) struct Source {
    path: PathBuf,
    document: Document<String>,
}

impl Source {
    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let document = Document::parse(text.to_owned()).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let start = text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |index| index + 1);
            // Quoting the line shows what an editor hides, such as a no-break space.
            let line = text[start..].lines().next().unwrap_or_default();
            ConfigError::new(path, format_args!("{}, in {line:?}", error.message())).at(text.as_bytes(), offset)
        })?;
        Ok(Self { path: path.to_owned(), document })
    }

    pub fn root(&self) -> Field<'_> {
        Field { source: self, key: String::new(), item: self.document.as_item().clone(), offset: 0 }
    }

    pub fn into_editable(self) -> DocumentMut {
        self.document.into_mut()
    }
}

/// A key and its value. One that the file lacks reads as an empty table, or as `None`.
pub(super) struct Field<'a> {
    source: &'a Source,
    pub key: String,
    item: Item,
    offset: usize,
}

impl Field<'_> {
    pub fn error(&self, cause: impl Display) -> ConfigError {
        ConfigError::new(&self.source.path, cause).at(self.source.document.raw().as_bytes(), self.offset)
    }

    pub fn expected(&self, wanted: impl Display) -> ConfigError {
        let found = match self.item.as_value() {
            Some(value) => value.span().and_then(|span| self.source.document.raw().get(span)).unwrap_or("that"),
            None if self.is_present() => "a table",
            None => "nothing",
        };
        self.error(format!("{} must be {wanted}, not {found}", self.key))
    }

    pub fn is_present(&self) -> bool {
        !self.item.is_none()
    }

    pub fn is_table(&self) -> bool {
        self.item.is_table_like()
    }

    /// In the file's order.
    pub fn entries(&self) -> Result<Vec<Self>, ConfigError> {
        let Some(table) = self.present(self.item.as_table_like(), "a table")? else { return Ok(Vec::new()) };
        let entries =
            table.iter().map(|(key, item)| self.child(key, item.clone(), table.key(key).and_then(|key| key.span())));
        Ok(entries.collect())
    }

    pub fn elements(&self) -> Result<Vec<Self>, ConfigError> {
        let array = self.item.clone().into_value().ok().and_then(|value| value.as_array().cloned());
        let Some(array) = self.present(array, "a list")? else { return Ok(Vec::new()) };
        Ok(array.into_iter().map(|value| self.child(&self.key, value.clone().into(), value.span())).collect())
    }

    /// Those under `[[key]]`, or in an inline list.
    pub fn tables(&self) -> Result<Vec<Self>, ConfigError> {
        match &self.item {
            Item::ArrayOfTables(tables) => {
                Ok(tables.iter().map(|table| self.child(&self.key, Item::Table(table.clone()), table.span())).collect())
            }
            _ if self.is_table() => Err(self.error(format_args!("write [[{}]], with two brackets", self.key))),
            _ => self.elements(),
        }
    }

    /// The named keys of a table that may have no other.
    pub fn only<const COUNT: usize>(&self, keys: [&str; COUNT]) -> Result<[Self; COUNT], ConfigError> {
        let (fields, others) = self.sort(keys)?;
        others.first().map_or(Ok(fields), |other| Err(other.error(unknown("key", &other.key, &keys))))
    }

    /// The named keys of a table in another program's format. Any other key passes, unless it misspells a missing one.
    pub fn pick<const COUNT: usize>(&self, keys: [&str; COUNT]) -> Result<[Self; COUNT], ConfigError> {
        let (fields, others) = self.sort(keys)?;
        let missing: Vec<_> = fields.iter().filter(|field| !field.is_present()).map(|field| &field.key).collect();
        let is_slip = |other: &&Self| {
            closest(&other.key, &missing).is_some_and(|key| strsim::osa_distance(&plain(key), &plain(&other.key)) == 1)
        };
        match others.iter().find(is_slip) {
            Some(other) => Err(other.error(unknown("key", &other.key, &missing))),
            None => Ok(fields),
        }
    }

    /// The named keys in any letter case, and the other entries.
    pub fn sort<const COUNT: usize>(&self, keys: [&str; COUNT]) -> Result<([Self; COUNT], Vec<Self>), ConfigError> {
        let (mut fields, mut others) = (keys.map(|key| self.child(key, Item::None, None)), Vec::new());
        let keys = keys.map(plain);
        for entry in self.entries()? {
            let name = plain(&entry.key);
            match keys.iter().position(|key| *key == name).map(|index| &mut fields[index]) {
                Some(field) if field.is_present() => return Err(entry.error(format!("{} is set twice", field.key))),
                Some(field) => *field = entry,
                None => others.push(entry),
            }
        }
        Ok((fields, others))
    }

    pub fn text(&self) -> Result<Option<&str>, ConfigError> {
        self.present(self.as_text(), "text in quotes")
    }

    /// With no blanks around it.
    pub fn as_text(&self) -> Option<&str> {
        self.as_exact_text().map(str::trim)
    }

    pub fn as_exact_text(&self) -> Option<&str> {
        self.item.as_str()
    }

    pub fn flag(&self) -> Result<Option<bool>, ConfigError> {
        self.present(self.item.as_bool(), "true or false")
    }

    pub fn number(&self, range: RangeInclusive<f32>) -> Result<Option<f32>, ConfigError> {
        let number = self.item.as_float().or_else(|| self.item.as_integer().map(|whole| whole as f64));
        let number = number.map(|number| number as f32).filter(|number| range.contains(number));
        self.present(number, format_args!("a number from {} to {}", range.start(), range.end()))
    }

    pub fn count(&self, range: RangeInclusive<usize>) -> Result<Option<usize>, ConfigError> {
        let count =
            self.item.as_integer().and_then(|whole| whole.try_into().ok()).filter(|count| range.contains(count));
        self.present(count, format_args!("a whole number from {} to {}", range.start(), range.end()))
    }

    /// Passes on what was read from the field, and complains where it is there but could not be read.
    pub fn present<T>(&self, read: Option<T>, wanted: impl Display) -> Result<Option<T>, ConfigError> {
        if read.is_none() && self.is_present() { Err(self.expected(wanted)) } else { Ok(read) }
    }

    fn child(&self, key: &str, item: Item, span: Option<std::ops::Range<usize>>) -> Self {
        Self { source: self.source, key: key.to_owned(), item, offset: span.map_or(self.offset, |span| span.start) }
    }
}

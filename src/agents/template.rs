//! Fills the placeholders of a definition. What is filled in is never looked at again.

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub type Values<'a> = [(&'a str, &'a str)];

/// `{name}` becomes the value, and `{name:quoted}` a string of JSON and TOML. Other braces stay.
pub fn fill(template: &str, values: &Values) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        filled += before;
        let known = values.iter().find_map(|(name, value)| {
            let after = after.strip_prefix(name)?;
            let quoted = || Some((quote(value), after.strip_prefix(":quoted}")?));
            after.strip_prefix('}').map(|after| (value.to_string(), after)).or_else(quoted)
        });
        let (text, after) = known.unwrap_or(("{".into(), after));
        filled += &text;
        rest = after;
    }
    filled + rest
}

fn quote(text: &str) -> String {
    // TOML, unlike JSON, allows no bare DEL.
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

/// Unlike `Value` it keeps the order of keys, on which a CLI's permission rules may depend.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Json {
    Object(Entries),
    Array(Vec<Json>),
    Plain(Value),
}

#[derive(Clone, Debug, Default)]
pub struct Entries(Vec<(String, Json)>);

impl Json {
    pub const NULL: Self = Self::Plain(Value::Null);

    /// Adds a template to what is there: objects merge, and arrays grow.
    pub fn merge(&mut self, template: &Self, values: &Values) {
        *self = match (std::mem::replace(self, Self::NULL), template) {
            (own, Self::Object(Entries(added))) => {
                let mut entries = if let Self::Object(Entries(entries)) = own { entries } else { Vec::new() };
                for (key, value) in added.iter().map(|(key, value)| (fill(key, values), value)) {
                    match entries.iter_mut().rfind(|(known, _)| *known == key) {
                        Some((_, known)) => known.merge(value, values),
                        None => entries.push((key, value.filled(values))),
                    }
                }
                Self::Object(Entries(entries))
            }
            (own, Self::Array(added)) => {
                let items = if let Self::Array(items) = own { items } else { Vec::new() };
                Self::Array(items.into_iter().chain(added.iter().map(|item| item.filled(values))).collect())
            }
            (_, Self::Plain(Value::String(text))) => Self::Plain(fill(text, values).into()),
            (_, plain) => plain.clone(),
        }
    }

    fn filled(&self, values: &Values) -> Self {
        let mut filled = Self::NULL;
        filled.merge(self, values);
        filled
    }
}

impl Serialize for Entries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

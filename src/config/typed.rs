//! Reads a file's fields into any type that serde knows, and keeps the line of each complaint.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::error::{ConfigError, plain, unknown};
use super::source::Field;

/// Reads these entries as one table. `whole` takes the blame for a key that is missing.
pub(super) fn read_table<T: DeserializeOwned>(whole: &Field, entries: Vec<Field>) -> Result<T, ConfigError> {
    T::deserialize(Node::Table(entries)).map_err(|fault| match fault {
        Fault::Placed(error) => error,
        Fault::Loose(cause) => whole.error(cause),
    })
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Placed(#[from] ConfigError),
    /// From serde, which knows no lines.
    #[error("{0}")]
    Loose(String),
}

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self::Loose(cause.to_string())
    }
}

enum Node<'a> {
    Field(Field<'a>),
    Table(Vec<Field<'a>>),
}

impl Node<'_> {
    /// A table with `keys` may have no other, and may spell them in any letter case.
    fn visit<'de, V: Visitor<'de>>(self, keys: Option<&[&str]>, visitor: V) -> Result<V::Value, Fault> {
        let field = match self {
            Self::Field(field) => field,
            Self::Table(entries) => {
                let named = entries.into_iter().map(|entry| Ok((key_of(&entry, keys)?, Self::Field(entry))));
                let named = named.collect::<Result<Vec<_>, ConfigError>>()?;
                return visitor.visit_map(MapDeserializer::new(named.into_iter()));
            }
        };
        let result = if let Some(text) = field.as_exact_text() {
            visitor.visit_str(text)
        } else if field.is_table() {
            Node::Table(field.entries()?).visit(keys, visitor)
        } else if let Ok(Some(flag)) = field.flag() {
            visitor.visit_bool(flag)
        } else if let Ok(elements) = field.elements() {
            visitor.visit_seq(SeqDeserializer::new(elements.into_iter().map(Self::Field)))
        } else {
            visitor.visit_u64(field.count(0..=u32::MAX as usize)?.unwrap_or_default() as u64)
        };
        result.map_err(|fault| placed(fault, &field))
    }
}

fn key_of(entry: &Field, keys: Option<&[&str]>) -> Result<String, ConfigError> {
    let Some(keys) = keys else { return Ok(entry.key.clone()) };
    let known = keys.iter().find(|key| plain(key) == plain(&entry.key));
    known.map(|key| key.to_string()).ok_or_else(|| entry.error(unknown("key", &entry.key, keys)))
}

fn placed(fault: Fault, field: &Field) -> Fault {
    match fault {
        Fault::Loose(cause) => field.error(format_args!("{}: {cause}", field.key)).into(),
        placed => placed,
    }
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: &[&str], visitor: V) -> Result<V::Value, Fault> {
        self.visit(Some(keys), visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Fault> {
        let Self::Field(field) = self else { return self.visit(None, visitor) };
        let word = field.text()?.unwrap_or_default();
        let name = names.iter().find(|name| plain(name) == plain(word));
        visitor.visit_enum(name.ok_or_else(|| field.error(unknown(&field.key, word, names)))?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, Fault> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

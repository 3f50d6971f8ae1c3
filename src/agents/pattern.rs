//! The patterns and keys of a definition, which are checked as its file is read.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de};

/// A regular expression in which `^` and `$` match at each line. It is compiled when first used, since most
/// definitions are read only for their program's name.
#[derive(Debug)]
pub struct Pattern {
    text: String,
    compiled: OnceLock<Regex>,
}

impl FromStr for Pattern {
    type Err = regex_syntax::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        regex_syntax::parse(text).map(|_| Self { text: text.to_owned(), compiled: OnceLock::new() })
    }
}

impl std::ops::Deref for Parsed<Pattern> {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        let Pattern { text, compiled } = &self.0;
        compiled.get_or_init(|| {
            RegexBuilder::new(text).multi_line(true).build().unwrap_or_else(|error| {
                tracing::error!("the pattern {text:?} will match nothing: {error}");
                Regex::new("[a&&b]").expect("a valid expression")
            })
        })
    }
}

/// Read from text inside the visitor, so that a complaint gets its line.
#[derive(Debug)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Visitor(PhantomData))
    }
}

struct Visitor<T>(PhantomData<T>);

impl<T: FromStr<Err: Display>> de::Visitor<'_> for Visitor<T> {
    type Value = Parsed<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Parsed<T>, E> {
        // A regular expression's error quotes it first, and gives the cause last.
        let last_line = |error: T::Err| E::custom(error.to_string().lines().last().unwrap_or_default());
        text.parse().map(Parsed).map_err(last_line)
    }
}

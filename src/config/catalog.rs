//! The one catalog of the text that the window shows.

use std::sync::LazyLock;

pub use fluent_bundle::FluentArgs as Arguments;
use fluent_bundle::FluentResource;
use fluent_bundle::concurrent::FluentBundle;

static BUNDLE: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| {
    let source = include_str!("../../locales/en/muster.ftl");
    let mut bundle = FluentBundle::new_concurrent(vec!["en".parse().expect("`en` names a language")]);
    // The marks that isolate arguments would be drawn as missing glyphs, and would shift byte offsets.
    bundle.set_use_isolating(false);
    let resource = FluentResource::try_new(source.to_owned()).expect("the built-in catalog parses");
    bundle.add_resource(resource).expect("the built-in catalog has each message once");
    bundle
});

/// A message that the catalog lacks shows as its key.
pub fn format(key: &str, arguments: Option<&Arguments<'_>>) -> String {
    let Some(pattern) = BUNDLE.get_message(key).and_then(|message| message.value()) else { return key.to_owned() };
    let mut errors = Vec::new();
    let text = BUNDLE.format_pattern(pattern, arguments, &mut errors).into_owned();
    if !errors.is_empty() {
        tracing::error!("the message {key} could not be formatted: {errors:?}");
    }
    text
}

/// `message!("key")`, or `message!("key", count = 3)`.
#[macro_export]
macro_rules! message {
    ($key:expr) => { $crate::config::catalog::format($key, None) };
    ($key:expr, $($name:ident = $value:expr),+) => {{
        let mut arguments = $crate::config::catalog::Arguments::new();
        $(arguments.set(stringify!($name), $value);)+
        $crate::config::catalog::format($key, Some(&arguments))
    }};
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::BUNDLE;
    use crate::model::action::Action;

    #[test]
    fn every_action_has_a_label() {
        for action in Action::iter() {
            assert!(BUNDLE.has_message(&format!("action-{}", action.name())), "{action:?}");
        }
    }

    #[test]
    fn every_message_that_the_window_names_is_in_the_catalog() {
        let mut folders = vec![std::path::PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/src/gui"))];
        let (named, mut found) = (regex::Regex::new(r#"message!\(\s*"([^"]+)""#).unwrap(), 0);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                    continue;
                }
                for key in named.captures_iter(&std::fs::read_to_string(&path).unwrap()) {
                    assert!(BUNDLE.has_message(&key[1]), "{} in {path:?}", &key[1]);
                    found += 1;
                }
            }
        }
        assert!(found > 20);
    }

    #[test]
    fn counts_choose_their_plural() {
        assert_eq!(message!("needs-you-count", count = 1), "1 needs you");
        assert_eq!(message!("needs-you-count", count = 2), "2 need you");
    }
}

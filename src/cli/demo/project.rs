//! What the demo's team builds: conversions between units, three to a chapter of the guide.

use std::sync::LazyLock;

/// On each line a quantity and its units, the best known first, each with its size.
const UNITS: &str = include_str!("../../../demo/units.txt");
pub const CHAPTER_LENGTH: usize = 3;

/// The quantities take turns.
pub static CHAPTERS: LazyLock<Vec<Chapter>> = LazyLock::new(|| {
    let mut chapters: Vec<_> = UNITS.lines().flat_map(chapters_of).collect();
    chapters.sort_by_key(|chapter| chapter.part);
    chapters
});

#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: &'static str,
    pub to: &'static str,
    factor: f64,
}

pub struct Chapter {
    quantity: &'static str,
    part: usize,
    pub conversions: Vec<Conversion>,
}

fn chapters_of(line: &'static str) -> Vec<Chapter> {
    let (quantity, units) = line.split_once(' ').unwrap_or_default();
    let unit =
        |text: &'static str| text.split_once('=').and_then(|(name, size)| Some((name, size.parse::<f64>().ok()?)));
    let units: Vec<_> = units.split(' ').filter_map(unit).collect();
    let mut pairs: Vec<_> = (0..units.len()).flat_map(|from| (0..units.len()).map(move |to| (from, to))).collect();
    pairs.retain(|(from, to)| from != to);
    // Units that are listed side by side, such as miles and kilometres, are the ones that people convert.
    pairs.sort_by_key(|(from, to)| (from / 2 != to / 2, from > to, *from.max(to)));
    let conversion = |&(from, to): &(usize, usize)| Conversion {
        from: units[from].0,
        to: units[to].0,
        factor: units[from].1 / units[to].1,
    };
    let chapter =
        |(pairs, part): (&[_], _)| Chapter { quantity, part, conversions: pairs.iter().map(conversion).collect() };
    pairs.chunks(CHAPTER_LENGTH).zip(1..).map(chapter).collect()
}

fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

impl Conversion {
    pub fn named(name: &str) -> Option<Self> {
        let names = name.split_once("-to-")?;
        CHAPTERS.iter().flat_map(|chapter| &chapter.conversions).find(|each| (each.from, each.to) == names).copied()
    }

    /// Of its files, and its task's key.
    pub fn name(&self) -> String {
        format!("{}-to-{}", self.from, self.to)
    }

    pub fn words(&self) -> String {
        self.name().replace('-', " ")
    }

    pub fn program_file(&self) -> String {
        format!("convert/{}.awk", self.name())
    }

    pub fn program(&self) -> String {
        format!("#!/usr/bin/awk -f\n# Converts {}.\n{{ print $1 * {} }}\n", self.words(), rounded(self.factor, 10))
    }

    /// Its line among the tests. The slip puts a decimal point in the wrong place.
    pub fn test(&self, has_slip: bool) -> String {
        let expected = self.factor * if has_slip { 120.0 } else { 12.0 };
        format!("{} 12 {}", self.name(), rounded(expected, 6))
    }
}

impl Chapter {
    pub fn named(name: &str) -> Option<&'static Self> {
        CHAPTERS.iter().find(|chapter| chapter.name() == name)
    }

    /// Of its file, and its task's key.
    pub fn name(&self) -> String {
        format!("{}-{}", self.quantity, self.part)
    }

    pub fn title(&self) -> String {
        if self.part == 1 { self.quantity.into() } else { format!("{}, part {}", self.quantity, self.part) }
    }

    pub fn file(&self) -> String {
        format!("docs/{}.md", self.name())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_pair_of_units_is_converted_once() {
        let all: Vec<_> = CHAPTERS.iter().flat_map(|chapter| &chapter.conversions).map(Conversion::name).collect();
        let pairs: usize = UNITS.lines().map(|line| line.matches(' ').count()).map(|units| units * (units - 1)).sum();
        assert_eq!((all.len(), all.iter().collect::<BTreeSet<_>>().len()), (pairs, pairs));
        assert!(all.iter().all(|name| Conversion::named(name).is_some_and(|found| found.name() == *name)));
        assert_eq!(all[..4], ["miles-to-kilometres", "feet-to-metres", "inches-to-centimetres", "pounds-to-kilograms"]);
        assert_eq!(Conversion::named("feet-to-metres").unwrap().test(false), "feet-to-metres 12 3.6576");
    }
}

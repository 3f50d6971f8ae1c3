use super::*;
use crate::config::Theme;
use crate::config::contrast::{BLACK, READABLE, WHITE, contrast};
use crate::model::color::{PaletteSlot, Rgb};

fn with_theme(text: &str) -> TempDir {
    directory(&[("config.toml", "theme = 'deep-sea'"), ("themes/Deep_Sea.toml", text)])
}

fn theme(text: &str) -> Theme {
    load(with_theme(text).path()).unwrap().theme
}

fn assert_readable(theme: &Theme, texts: &[Rgb], backgrounds: &[Rgb], least: f32) {
    for (text, background) in texts.iter().flat_map(|text| backgrounds.iter().map(move |behind| (*text, *behind))) {
        let ratio = contrast(text, background);
        assert!(ratio >= least, "{}: {text:02x?} on {background:02x?} is {ratio}", theme.name);
    }
}

fn assert_chrome_readable(theme: &Theme) {
    let backgrounds = [theme.window, theme.palette.background, theme.surface, theme.highlight];
    let texts = [theme.text, theme.accent, theme.working, theme.needs_you, theme.done, theme.failed];
    assert_readable(theme, &texts, &backgrounds, READABLE);
    assert_readable(theme, &[theme.dim], &backgrounds[..3], READABLE);
    assert_readable(theme, &[theme.dim], &[theme.highlight], 3.0);
}

#[test]
fn contrast_agrees_with_wcag() {
    assert!((contrast(BLACK, WHITE) - 21.0).abs() < 0.01);
    assert!((contrast(Rgb::from_hex(0x767676), WHITE) - 4.54).abs() < 0.01);
}

#[test]
fn built_in_themes_are_readable_and_in_the_manual() {
    let names = Settings::default().theme_names;
    let themes: Vec<_> = names.iter().map(|name| settings(&format!("theme = '{name}'")).theme).collect();
    for theme in &themes {
        assert_chrome_readable(theme);
        let palette = &theme.palette;
        assert_readable(theme, &[palette.foreground], &[palette.background, theme.selection, theme.search_match], 6.0);
        // Programs use the colours that are like the background only as backgrounds.
        let like_background: &[u8] = if palette.background.is_dark() { &[0] } else { &[7, 15] };
        let texts = (0..16).filter(|index| !like_background.contains(index));
        let texts: Vec<_> = texts.map(|index| palette.get(PaletteSlot::Indexed(index))).collect();
        assert_readable(theme, &texts, &[palette.background], READABLE);
        assert!(MANUAL.contains(&format!("`{}`", theme.name)));
    }
    let dark = themes.iter().filter(|theme| theme.palette.background.is_dark()).count();
    assert!(dark >= 2 && themes.len() - dark >= 2);
}

#[test]
fn chrome_that_follows_from_any_palette_is_readable() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let mut lines = |keys: &str| -> String {
            keys.split(' ').map(|key| format!("colors.{key} = '#{:06x}'\n", random.u32(..1 << 24))).collect()
        };
        let theme = theme(&lines(
            "primary.foreground primary.background normal.red normal.green normal.yellow normal.blue normal.magenta \
             selection.background",
        ));
        assert_chrome_readable(&theme);
        let plain = contrast(theme.palette.foreground, theme.palette.background);
        let fills = [theme.selection, theme.search_match];
        assert_readable(&theme, &[theme.palette.foreground], &fills, READABLE.min(0.75 * plain));
    }
}

#[test]
fn an_alacritty_file_loads_as_it_is() {
    let Theme { name, palette, selection, search_match, .. } = theme(
        r##"
        general.import = ["other.toml"]
        window.opacity = 0.9
        [colors]
        name = "Deep Sea"
        transparent_background_colors = false
        draw_bold_text_with_bright_colors = true
        primary = { foreground = "0xE0E0E0", background = "#001020", dim_foreground = "#888888", bright_foreground = "None" }
        cursor = { text = "CellBackground", cursor = "#ffcc00" }
        vi_mode_cursor = { text = "CellBackground", cursor = "CellForeground" }
        selection = { text = "CellBackground", background = "CellForeground" }
        search.matches = { foreground = "#ffffff", background = "#403000" }
        search.focused_match = { foreground = "#000000", background = "#ffffff" }
        hints.start = { foreground = "#000000", background = "#ffffff" }
        hints.end = { foreground = "#000000", background = "#ffffff" }
        line_indicator = { foreground = "None", background = "None" }
        footer_bar = { foreground = "#000000", background = "#ffffff" }
        normal = { red = "#ff0001", orange = "#ff8800" }
        bright = { white = "#fffffe" }
        dim = { red = "#800000" }
        [[colors.indexed_colors]]
        index = 16
        color = "#123456"
        "##,
    );
    assert_eq!(name, "Deep_Sea");
    let expected = [0xe0e0e0, 0x001020, 0xffcc00, 0x403000].map(Rgb::from_hex);
    assert_eq!([palette.foreground, palette.background, palette.cursor, search_match], expected);
    let indexed = [1, 2, 15, 16, 17].map(|index| palette.get(PaletteSlot::Indexed(index)));
    assert_eq!(indexed, [0xff0001, 0x90a959, 0xfffffe, 0x123456, 0x00005f].map(Rgb::from_hex));
    assert!(contrast(selection, palette.background) > 1.2 && contrast(selection, palette.foreground) >= READABLE);
}

#[test]
fn a_users_file_adds_a_theme_or_replaces_one() {
    let own = example("themes/harbour.toml");
    let scratch = directory(&[("themes/dusk.toml", own), ("themes/broken.toml", "["), ("themes/.#dusk.toml", "")]);
    let settings = load(scratch.path()).unwrap();
    assert_eq!(settings.theme.accent, Rgb::from_hex(0x5fd0c5));
    assert_eq!(settings.theme_names, ["broken", "daylight", "dusk", "ember", "parchment"]);
}

#[test]
fn a_mistake_in_a_theme_gives_its_line_and_cause() {
    for (text, expected) in [
        ("[colors.normal]\nred = '#f00'", r##"2: red must be a colour written "#rrggbb", not '#f00'"##),
        ("[colors.primary]\nforground = '#ffffff'", r#"2: unknown key "forground"; did you mean "foreground"?"#),
        ("[colours.primary]", r#"1: unknown key "colours"; did you mean "colors"?"#),
        ("[colors]\n[chrome]\nacent = '#ffffff'", r#"3: unknown key "acent"; did you mean "accent"?"#),
        ("\n[[colors.indexed_colors]]\nindex = 256", "3: index must be a whole number from 0 to 255, not 256"),
        ("colors.indexed_colors = [\n{ index = 20 }]", "2: an indexed colour needs an index and a color"),
        ("", "1: a theme needs a [colors] table, such as [colors.primary]"),
    ] {
        assert_eq!(problem(&with_theme(text)), format!("themes/Deep_Sea.toml:{expected}"));
    }
}

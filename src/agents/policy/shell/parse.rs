//! Parses a line, after refusing what would make the parser slow, overflow its stack, or differ from a shell.

use brush_parser::{ParserOptions, Token, ast};

/// In bytes.
const LONGEST_LINE: usize = 64 << 10;
/// The tokenizer recurses for each that is open, and whether one is quoted is not known before it has run.
const MOST_EXPANSIONS: usize = 1000;
/// The parser's time can double with each level.
const DEEPEST_NESTING: usize = 8;
const MOST_PREFIXES: usize = 200;
/// The parser panics on a file descriptor that is no `i32`.
const MOST_DIGITS: usize = 9;
/// A last word. The tokenizer never returns if its input ends between words while a here-document's tag is empty.
const END: &str = "\0";

pub fn parse(line: &str) -> Result<ast::Program, String> {
    if line.len() > LONGEST_LINE {
        return Err(format!("the line is longer than {} KiB", LONGEST_LINE >> 10));
    }
    if line.contains(END) || line.ends_with('\\') || line.contains(")#") && line.contains(['<', '>']) {
        return Err(ambiguous());
    }
    if ["$(", "${", "$["].iter().map(|opener| line.matches(opener).count()).sum::<usize>() > MOST_EXPANSIONS {
        return Err(format!("the line has more than {MOST_EXPANSIONS} expansions"));
    }
    // With extended globs off, zsh's glob qualifiers, which can run commands, do not parse.
    let options = ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() };
    let unparsed = |error: &dyn std::fmt::Display| format!("the line cannot be parsed: {error}");
    let ended = format!("{line}\n{END}");
    let mut tokens =
        brush_parser::uncached_tokenize_str(&ended, &options.tokenizer_options()).map_err(|error| unparsed(&error))?;
    tokens.pop_if(|last| last.to_str() == END).ok_or_else(ambiguous)?;
    check_nesting(&tokens)?;
    check_neighbours(&tokens)?;
    brush_parser::parse_tokens(&tokens, &options).map_err(|error| unparsed(&error))
}

pub fn ambiguous() -> String {
    "shells differ in how they read this line".into()
}

/// Errs towards too deep: a keyword opens wherever it stands, and closes only where a command could start.
fn check_nesting(tokens: &[Token]) -> Result<(), String> {
    let (mut closers, mut prefixes, mut may_close) = (Vec::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        let text = token.to_str();
        let is_pattern = text == "esac" && tokens.get(index + 1).is_some_and(|next| matches!(next.to_str(), ")" | "|"));
        let closes = closers.last() == Some(&text) && (text == ")" || may_close && !is_pattern);
        match text {
            _ if closes => drop(closers.pop()),
            "(" => closers.push(")"),
            "{" => closers.push("}"),
            "if" => closers.push("fi"),
            "case" => closers.push("esac"),
            "for" | "while" | "until" => closers.push("done"),
            "!" | "coproc" => prefixes += 1,
            _ => {}
        }
        may_close = closes || matches!(text, ";" | "\n" | "&" | ";;");
        // The parser tries each such word as an array's element, in time that doubles with what is nested there.
        let index_is_nested = text.split_once('[').is_some_and(|(name, index)| {
            !name.is_empty()
                && name.chars().all(super::word::is_name_character)
                && index.matches(['[', '(', '{', '`']).count() > 2
        });
        let is_document = index >= 2 && matches!(tokens[index - 2].to_str(), "<<" | "<<-");
        if closers.len() > DEEPEST_NESTING || prefixes > MOST_PREFIXES || (index_is_nested && !is_document) {
            return Err("the line is nested too deeply".into());
        }
    }
    Ok(())
}

/// To a shell `<(...)` is part of the word that it touches.
fn check_neighbours(tokens: &[Token]) -> Result<(), String> {
    let is_odd = |(index, pair): (usize, &[Token])| {
        let touch = pair[0].location().end.index == pair[1].location().start.index;
        match pair {
            [Token::Operator(closer, _), Token::Word(..)] => touch && closer == ")",
            [Token::Word(word, _), Token::Operator(operator, _)] if touch && operator.starts_with(['<', '>']) => {
                tokens.get(index + 2).is_some_and(|next| next.to_str() == "(")
                    || (word.len() > MOST_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit()))
            }
            _ => false,
        }
    };
    if tokens.windows(2).enumerate().any(is_odd) { Err(ambiguous()) } else { Ok(()) }
}

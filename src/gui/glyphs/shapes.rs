//! The characters that are drawn without a font: those that must fill their cell, and some that few fonts have.

use super::boxes;
use super::canvas::{Canvas, band, beside, parts};

pub(super) fn find(character: char) -> Option<fn(&mut Canvas, char)> {
    Some(match character {
        '\u{2500}'..='\u{257f}' => boxes::draw,
        // Agents use this as the corner of a tree.
        '\u{23bf}' => |canvas, _| boxes::draw(canvas, '└'),
        '\u{23f4}'..='\u{23fa}' | '\u{2b1d}' => media,
        '⊶' | '⊷' => toggle,
        '\u{2580}'..='\u{259f}' => block,
        '\u{2800}'..='\u{28ff}' => braille,
        '\u{e0b0}'..='\u{e0bf}' => powerline,
        '\u{1fb00}'..='\u{1fb3b}' => sextant,
        _ => return None,
    })
}

/// The box that stands for a character that no font has.
pub(super) fn missing(canvas: &mut Canvas) {
    let (margin, baseline) = ((canvas.metrics.cell.width / 8).max(1), canvas.metrics.baseline);
    let capital = (canvas.metrics.pixels_per_em * 0.75).round() as i32;
    canvas.frame(margin.min(canvas.width - 2)..canvas.width - margin, baseline - capital..baseline);
}

fn block(canvas: &mut Canvas, character: char) {
    let (width, height) = (canvas.width, canvas.height);
    let mut eighths = |columns, rows| canvas.fill(parts(width, columns, 8), parts(height, rows, 8));
    let offset = character as i32 - 0x2580;
    match character {
        '▀' => eighths(0..8, 0..4),
        '▁'..='█' => eighths(0..8, 8 - offset..8),
        '▉'..='▏' => eighths(0..16 - offset, 0..8),
        '▐' => eighths(4..8, 0..8),
        '▔' => eighths(0..8, 0..1),
        '▕' => eighths(7..8, 0..8),
        // An even tint has no pattern that could break at the edge of a cell.
        '░'..='▓' => canvas.set(0..width, 0..height, (offset - 16) as u8 * 64),
        _ => mosaic(canvas, [4, 8, 1, 13, 9, 7, 11, 2, 6, 14][offset as usize - 22], 2),
    }
}

/// The sextants count up in binary, without the empty and the full cell and the two that are half blocks.
fn sextant(canvas: &mut Canvas, character: char) {
    let index = character as u32 - 0x1fb00;
    mosaic(canvas, index + 1 + index / 20, 3);
}

/// Fills the parts of a grid two wide whose bits are set, counting from the top left in reading order.
fn mosaic(canvas: &mut Canvas, bits: u32, rows: i32) {
    for part in (0..2 * rows).filter(|part| bits >> part & 1 == 1) {
        let (column, row) = (part % 2, part / 2);
        canvas.fill(parts(canvas.width, column..column + 1, 2), parts(canvas.height, row..row + 1, rows));
    }
}

fn braille(canvas: &mut Canvas, character: char) {
    const DOTS: [(i32, i32); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
    let side = ((canvas.width + 2) / 4).min((canvas.height + 3) / 6).max(1);
    let place = |length: i32, index: i32, count: i32| {
        let start = ((2 * index + 1) * length / count - side).max(0) / 2;
        start..start + side
    };
    for (bit, (column, row)) in DOTS.into_iter().enumerate() {
        if character as u32 >> bit & 1 == 1 {
            canvas.fill(place(canvas.width, column, 2), place(canvas.height, row, 4));
        }
    }
}

/// Four shapes, each solid, then as a line, then both again mirrored.
fn powerline(canvas: &mut Canvas, character: char) {
    let index = character as u32 - 0xe0b0;
    let (is_line, is_mirrored, shape) = (index & 1 != 0, index & 2 != 0, index / 4);
    let (width, height) = (canvas.width as f32, canvas.height as f32);
    let inset = if is_line { canvas.metrics.stroke as f32 / 2.0 } else { 0.0 };
    let distance = |x: f32, y: f32| {
        let x = if is_mirrored { width - x } else { x };
        let from_end = y.min(height - y);
        match shape {
            0 => beside((0.0, 0.0), (width, height / 2.0), x, from_end),
            1 => {
                let radius = width.min(height / 2.0);
                (x - (width - radius)).max(0.0).hypot((radius - from_end).max(0.0)) - radius + inset
            }
            2 => beside((0.0, 0.0), (width, height), x, y),
            _ => beside((0.0, 0.0), (width, height), x, height - y),
        }
    };
    if is_line {
        canvas.trace(distance);
    } else {
        canvas.paint(distance);
    }
}

/// The symbols of a media player, and a very small square.
fn media(canvas: &mut Canvas, character: char) {
    let (width, height) = (canvas.metrics.cell.width, canvas.height);
    let (middle_x, middle_y) = (width as f32 / 2.0, height as f32 / 2.0);
    let radius = middle_x.min(middle_y);
    let side = (radius * 1.5).round() as i32;
    match character {
        '\u{23f4}'..='\u{23f7}' => canvas.paint(|x, y| {
            let (x, y) = (x - middle_x, y - middle_y);
            let (forward, aside) = [(-x, y), (x, y), (-y, x), (y, x)][character as usize - 0x23f4];
            let (back, tip) = (-0.75 * radius, 0.85 * radius);
            beside((back, -0.9 * radius), (tip, 0.0), forward, -aside.abs()).max(back - forward)
        }),
        '\u{23f8}' => {
            let (columns, bar) = (band(width, side), (side / 3).max(1));
            canvas.fill(columns.start..columns.start + bar, band(height, side + bar));
            canvas.fill(columns.end - bar..columns.end, band(height, side + bar));
        }
        '\u{23f9}' => canvas.fill(band(width, side), band(height, side)),
        '\u{23fa}' => canvas.paint(|x, y| (x - middle_x).hypot(y - middle_y) - 0.92 * radius),
        _ => canvas.fill(band(width, (side / 3).max(1)), band(height, (side / 3).max(1))),
    }
}

/// A ring joined to a dot, which some spinners flip back and forth.
fn toggle(canvas: &mut Canvas, character: char) {
    let (width, stroke) = (canvas.metrics.cell.width as f32, canvas.metrics.stroke as f32);
    let (radius, middle) = (width / 5.0, band(canvas.height, canvas.metrics.stroke).start as f32 + stroke / 2.0);
    canvas.paint(|x, y| {
        let (x, y) = (if character == '⊶' { x } else { width - x }, y - middle);
        let ring = ((x - radius).hypot(y) - radius + stroke / 2.0).abs() - stroke / 2.0;
        let link = (y.abs() - stroke / 2.0).max((x - width / 2.0).abs() - radius);
        ring.min(link).min((x - width + radius).hypot(y) - radius)
    });
}

//! The box-drawing characters, U+2500 to U+257F, on whole pixels so that they join at any cell size.

use std::ops::Range;

use super::canvas::{Canvas, band, beside, parts};

/// The left, right, upper and lower arm of each character, sixteen to a line.
/// 0 is none, 1 light, 2 heavy and 3 double, which is also each one's width in strokes.
const ARMS: &[u8; 128 * 5] = b"\
    1100 2200 0011 0022 1100 2200 0011 0022 1100 2200 0011 0022 0101 0201 0102 0202 \
    1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112 \
    0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201 \
    1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211 \
    1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 1100 2200 0011 0022 \
    3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133 \
    0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010 \
    0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021 ";
const DOUBLE: i32 = 3;

pub(super) fn arms(character: char) -> [i32; 4] {
    let start = (character as usize - 0x2500) * 5;
    std::array::from_fn(|arm| i32::from(ARMS[start + arm] - b'0'))
}

pub(super) fn draw(canvas: &mut Canvas, character: char) {
    let arms = arms(character);
    match character {
        '┄'..='┇' => dashes(canvas, arms, 3),
        '┈'..='┋' => dashes(canvas, arms, 4),
        '╌'..='╏' => dashes(canvas, arms, 2),
        '╭'..='╰' => rounded(canvas, arms),
        '╱'..='╳' => {
            let (width, height) = (canvas.width as f32, canvas.height as f32);
            if character != '╲' {
                canvas.trace(|x, y| beside((0.0, height), (width, 0.0), x, y));
            }
            if character != '╱' {
                canvas.trace(|x, y| beside((0.0, 0.0), (width, height), x, y));
            }
        }
        _ => lines(canvas, arms),
    }
}

/// Sets the part `along` of a line through the middle of the cell.
fn bar(canvas: &mut Canvas, vertical: bool, along: Range<i32>, strokes: i32, coverage: u8) {
    let thickness = strokes * canvas.metrics.stroke;
    if vertical {
        canvas.set(band(canvas.width, thickness), along, coverage);
    } else {
        canvas.set(along, band(canvas.height, thickness), coverage);
    }
}

/// A double arm is a wide one with its middle taken out; single arms then go over that.
fn lines(canvas: &mut Canvas, arms: [i32; 4]) {
    #[derive(PartialEq)]
    enum Pass {
        Wide,
        Hollow,
        Single,
    }
    let stroke = canvas.metrics.stroke;
    for pass in [Pass::Wide, Pass::Hollow, Pass::Single] {
        for (arm, &weight) in arms.iter().enumerate() {
            if weight == 0 || (weight == DOUBLE) == (pass == Pass::Single) {
                continue;
            }
            let (vertical, forward) = (arm >= 2, arm % 2 == 1);
            let length = if vertical { canvas.height } else { canvas.width };
            let crossing = [arms[arm ^ 2], arms[arm ^ 3]];
            let middle = band(length, stroke);
            // The arm covers the crossing line, but a single one that ends on a double one stops at its near side.
            let reach = match pass {
                Pass::Hollow => middle,
                Pass::Single if crossing == [DOUBLE; 2] && arms[arm ^ 1] == 0 => middle.end..middle.start,
                _ => band(length, crossing[0].max(crossing[1]).max(1) * stroke),
            };
            let along = if forward { reach.start..length } else { 0..reach.end };
            match pass {
                Pass::Hollow => bar(canvas, vertical, along, 1, 0),
                _ => bar(canvas, vertical, along, weight, u8::MAX),
            }
        }
    }
}

fn dashes(canvas: &mut Canvas, [left, _, up, _]: [i32; 4], count: i32) {
    let length = if up > 0 { canvas.height } else { canvas.width };
    let gap = (length / count / 3).max(1);
    for dash in 0..count {
        let Range { start, end } = parts(length, dash..dash + 1, count);
        bar(canvas, up > 0, start + gap / 2..(end - gap + gap / 2).max(start + 1), left.max(up), u8::MAX);
    }
}

fn rounded(canvas: &mut Canvas, [_, right, _, down]: [i32; 4]) {
    let stroke = canvas.metrics.stroke;
    // The middle of the line along an axis, the way to the edge that it leaves by, and the distance to that edge.
    let axis = |length: i32, forward: bool| {
        let middle = band(length, stroke).start as f32 + stroke as f32 / 2.0;
        if forward { (middle, 1.0, length as f32 - middle) } else { (middle, -1.0, middle) }
    };
    let (middle_x, sign_x, room_x) = axis(canvas.width, right > 0);
    let (middle_y, sign_y, room_y) = axis(canvas.height, down > 0);
    // The curve ends by the centre of the last pixel, so the edge is exactly that of a straight line.
    let radius = (room_x.min(room_y) - 0.5).max(0.0);
    canvas.trace(|x, y| {
        let (across, down) = (radius - (x - middle_x) * sign_x, radius - (y - middle_y) * sign_y);
        across.max(0.0).hypot(down.max(0.0)) + across.max(down).min(0.0) - radius
    });
}

//! Icons drawn from shapes, since a font may lack them.

use super::painter::Painter;
use crate::base::geometry::{Direction, Rect};
use crate::gui::scene::Form;
use crate::model::color::Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    HalfCircle,
    Diamond,
    Tick,
    Cross,
    Ring,
    Square,
    Prompt,
    Plus,
    Minus,
    Chevron(Direction),
    Zoom,
    Sidebar,
    Logo,
    Question,
    Lines,
    Pencil,
    Pause,
    Branch,
    Pin,
    Crown,
    Archive,
    Checkbox(bool),
    Waves,
    Tiles,
    Columns,
    Envelope,
}

/// Strokes are given on a square of this many units, each one logical pixel.
const UNITS: f32 = 10.0;

/// Takes the icon's width, and a gap, off the left of the room.
pub fn paint_in(painter: &mut Painter<'_>, room: &mut Rect, icon: Icon, color: Rgb, gap: f32) {
    let slot = painter.cut(room, Direction::Left, 12.0);
    paint(painter, slot, icon, color);
    painter.cut(room, Direction::Left, gap);
}

/// Draws the icon in the middle of the slot.
pub fn paint(painter: &mut Painter<'_>, slot: Rect, icon: Icon, color: Rgb) {
    let side = painter.pixels(UNITS);
    let square = slot.centred(side, side);
    let unit = side as f32 / UNITS;
    let circle =
        |stroke: f32| Form::Box { rect: square, radius: side as f32 / 2.0, stroke: stroke * unit, softness: 1.0 };
    let strokes: &[[f32; 4]] = match icon {
        Icon::Tick => &[[1.0, 5.5, 3.8, 8.3], [3.8, 8.3, 9.0, 1.8]],
        Icon::Cross => &[[1.6, 1.6, 8.4, 8.4], [8.4, 1.6, 1.6, 8.4]],
        Icon::Plus => &[[5.0, 1.0, 5.0, 9.0], [1.0, 5.0, 9.0, 5.0]],
        Icon::Minus => &[[1.0, 5.0, 9.0, 5.0]],
        Icon::Prompt => &[[1.0, 2.0, 4.0, 5.0], [4.0, 5.0, 1.0, 8.0], [6.0, 8.4, 9.4, 8.4]],
        Icon::Chevron(Direction::Right) => &[[3.5, 2.0, 6.5, 5.0], [6.5, 5.0, 3.5, 8.0]],
        Icon::Chevron(Direction::Left) => &[[6.5, 2.0, 3.5, 5.0], [3.5, 5.0, 6.5, 8.0]],
        Icon::Chevron(Direction::Down) => &[[2.0, 3.5, 5.0, 6.5], [5.0, 6.5, 8.0, 3.5]],
        Icon::Chevron(Direction::Up) => &[[2.0, 6.5, 5.0, 3.5], [5.0, 3.5, 8.0, 6.5]],
        Icon::Zoom => &[[5.5, 1.5, 8.5, 1.5], [8.5, 1.5, 8.5, 4.5], [1.5, 5.5, 1.5, 8.5], [1.5, 8.5, 4.5, 8.5]],
        Icon::Question => &[
            [2.6, 2.4, 4.0, 0.8],
            [4.0, 0.8, 6.2, 0.8],
            [6.2, 0.8, 7.4, 2.8],
            [7.4, 2.8, 5.0, 5.2],
            [5.0, 5.2, 5.0, 6.2],
            [5.0, 9.0, 5.0, 9.3],
        ],
        Icon::Lines => &[[1.0, 1.8, 9.0, 1.8], [1.0, 5.0, 9.0, 5.0], [1.0, 8.2, 6.0, 8.2]],
        Icon::Pencil => &[
            [1.0, 9.0, 1.6, 6.4],
            [1.6, 6.4, 7.0, 1.0],
            [7.0, 1.0, 9.0, 3.0],
            [9.0, 3.0, 3.6, 8.4],
            [3.6, 8.4, 1.0, 9.0],
        ],
        Icon::Waves => &[
            [1.2, 5.0, 1.5, 5.0],
            [4.0, 2.8, 5.2, 5.0],
            [5.2, 5.0, 4.0, 7.2],
            [6.8, 0.8, 9.0, 5.0],
            [9.0, 5.0, 6.8, 9.2],
        ],
        Icon::Pause => &[[3.0, 1.8, 3.0, 8.2], [7.0, 1.8, 7.0, 8.2]],
        Icon::Branch => &[[2.5, 0.6, 2.5, 9.4], [2.5, 7.2, 7.5, 4.2], [7.5, 4.2, 7.5, 1.4]],
        Icon::Crown => &[
            [1.4, 8.4, 0.4, 2.8],
            [0.4, 2.8, 3.2, 5.0],
            [3.2, 5.0, 5.0, 1.4],
            [5.0, 1.4, 6.8, 5.0],
            [6.8, 5.0, 9.6, 2.8],
            [9.6, 2.8, 8.6, 8.4],
            [8.6, 8.4, 1.4, 8.4],
        ],
        Icon::Pin => &[
            [3.0, 1.0, 7.0, 1.0],
            [3.6, 1.0, 3.0, 5.5],
            [6.4, 1.0, 7.0, 5.5],
            [1.6, 5.8, 8.4, 5.8],
            [5.0, 6.0, 5.0, 9.6],
        ],
        Icon::Archive => &[
            [0.6, 2.0, 9.4, 2.0],
            [1.5, 2.0, 1.5, 8.5],
            [8.5, 2.0, 8.5, 8.5],
            [1.5, 8.5, 8.5, 8.5],
            [4.0, 5.0, 6.0, 5.0],
        ],
        Icon::Columns => &[[1.0, 0.8, 1.0, 9.2], [5.0, 0.8, 5.0, 4.6], [9.0, 0.8, 9.0, 7.0]],
        Icon::Envelope => {
            painter.outline(painter.inset(square, -2.0, 0.0), 2.0, color);
            &[[0.4, 2.6, 5.0, 5.8], [5.0, 5.8, 9.6, 2.6]]
        }
        Icon::Tiles => {
            let (frame, tile) = (painter.inset(square, -1.0, -1.0), painter.pixels(5.0));
            for x in [frame.x, frame.right() - tile] {
                for y in [frame.y, frame.bottom() - tile] {
                    painter.fill(Rect::new(x, y, tile, tile), 1.0, color);
                }
            }
            return;
        }
        Icon::Checkbox(marked) => {
            let frame = painter.inset(square, -2.0, -2.0);
            if marked {
                painter.fill(frame, 3.0, color);
                return paint(painter, slot, Icon::Tick, painter.theme.window);
            }
            return painter.outline(frame, 3.0, color);
        }
        Icon::Ring => return painter.shape(circle(1.2), square, color, 1.0),
        Icon::HalfCircle => {
            painter.shape(circle(1.2), square, color, 1.0);
            return painter.shape(circle(0.0), Rect { width: side / 2, ..square }, color, 1.0);
        }
        Icon::Diamond => {
            let rect = painter.inset(square, -1.0, -1.0);
            return painter.shape(Form::Diamond { rect }, rect, color, 1.0);
        }
        Icon::Square => return painter.fill(painter.inset(square, 1.0, 1.0), 1.5, color),
        Icon::Sidebar => {
            let mut frame = painter.inset(square, -2.0, -1.0);
            painter.outline(frame, 2.5, color);
            painter.cut(&mut frame, Direction::Left, 4.0);
            return painter.fill(frame.cut(Direction::Left, painter.hairline()), 0.0, color);
        }
        Icon::Logo => {
            let mut lower = painter.inset(square, 0.0, -3.0);
            let mut upper = lower.cut(Direction::Up, lower.height / 2);
            painter.fill(upper.cut(Direction::Right, side / 2), 1.0, color);
            return painter.fill(lower.cut(Direction::Left, side / 2), 1.0, color);
        }
    };
    let at = |x: f32, y: f32| [square.x as f32 + x * unit, square.y as f32 + y * unit];
    for &[from_x, from_y, to_x, to_y] in strokes {
        let form = Form::Line { from: at(from_x, from_y), to: at(to_x, to_y), width: 1.4 * unit };
        painter.shape(form, painter.inset(square, -1.0, -1.0), color, 1.0);
    }
}

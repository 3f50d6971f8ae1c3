//! Which parts of the canvas a change of chrome touches.

use foldhash::HashMap;

use crate::base::geometry::{Direction, Rect};
use crate::gui::scene::{Form, Layer, Shape};

/// Past this many pieces, one repaint of their union is cheaper than clipping everything to each. It is enough for
/// the icon and the age of each of a wall's tiles.
const MOST_PIECES: usize = 768;

/// Rectangles that never overlap, so that nothing is blended twice.
#[derive(Default)]
pub struct Damage(Vec<Rect>);

impl Damage {
    pub fn rects(&self) -> &[Rect] {
        &self.0
    }

    pub fn touches(&self, area: Rect) -> bool {
        self.0.iter().any(|rect| rect.intersects(area))
    }

    pub fn add(&mut self, mut added: Rect) {
        if added.is_empty() {
            return;
        }
        let crowded = self.0.len() >= MOST_PIECES;
        while let Some(index) = self.0.iter().position(|rect| crowded || rect.intersects(added)) {
            added = added.union(self.0.swap_remove(index));
        }
        self.0.push(added);
    }

    pub fn add_difference(&mut self, old: &Layer, new: &Layer) {
        for shape in unshared(&old.shapes, &new.shapes, |shape| shape.bounds) {
            pieces(shape).for_each(|(piece, _)| self.add(piece));
        }
        for text in unshared(&old.texts, &new.texts, |text| text.bounds) {
            self.add(text.bounds);
        }
    }
}

/// The items that are in only one of the lists. Views paint in a fixed order, so order needs no comparing.
fn unshared<'a, Item: PartialEq>(mut old: &'a [Item], mut new: &'a [Item], place: fn(&Item) -> Rect) -> Vec<&'a Item> {
    let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    (old, new) = (&old[same_start..], &new[same_start..]);
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
    let missing = |items: &'a [Item], others: &'a [Item]| {
        let mut places = HashMap::<_, Vec<_>>::default();
        others.iter().for_each(|other| places.entry(place(other)).or_default().push(other));
        items.iter().filter(move |item| !places.get(&place(item)).is_some_and(|there| there.contains(item)))
    };
    missing(old, new).chain(missing(new, old)).collect()
}

/// The parts of its bounds that a shape draws on, each with whether it is one flat colour. A border leaves its
/// inside alone, so a change of focus does not redraw the cells.
pub fn pieces(shape: &Shape) -> impl Iterator<Item = (Rect, bool)> {
    let mut pieces = [(Rect::default(), false); 9];
    match shape.form {
        // A circle is all corners.
        Form::Box { mut rect, radius, stroke, softness }
            if softness <= 1.0 && rect.width.max(rect.height) as f32 > 2.0 * radius =>
        {
            let corner = radius.max(stroke).ceil() as i32;
            let mut sides = [Direction::Left, Direction::Right].map(|side| (side, rect.cut(side, corner)));
            let mut index = 0;
            let mut push = |piece: Rect, flat: bool| {
                pieces[index] = (piece, flat);
                index += 1;
            };
            for (side, strip) in &mut sides {
                push(strip.cut(Direction::Up, corner), false);
                push(strip.cut(Direction::Down, corner), false);
                push(if stroke > 0.0 { strip.cut(*side, stroke.ceil() as i32) } else { *strip }, stroke == 0.0);
            }
            if stroke > 0.0 {
                push(rect.cut(Direction::Up, stroke.ceil() as i32), false);
                push(rect.cut(Direction::Down, stroke.ceil() as i32), false);
            } else {
                push(rect, true);
            }
        }
        _ => pieces[0].0 = shape.bounds,
    }
    let bounds = shape.bounds;
    pieces
        .into_iter()
        .map(move |(piece, flat)| (piece.intersection(bounds), flat))
        .filter(|(piece, _)| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::Point;

    #[test]
    fn damage_covers_all_that_was_added_exactly_once() {
        let mut random = fastrand::Rng::with_seed(7);
        for count in [1, 5, 40, 300, 3000] {
            let added: Vec<_> = (0..count)
                .map(|_| Rect::new(random.i32(0..90), random.i32(0..90), random.i32(0..4), random.i32(0..4)))
                .collect();
            let mut damage = Damage::default();
            added.iter().for_each(|rect| damage.add(*rect));
            for point in (0..100 * 100).map(|index| Point { x: index % 100, y: index / 100 }) {
                let covers = damage.rects().iter().filter(|rect| rect.contains(point)).count();
                assert!(
                    covers <= 1 && covers >= usize::from(added.iter().any(|rect| rect.contains(point))),
                    "{point:?}"
                );
            }
        }
    }

    #[test]
    fn a_border_leaves_its_inside_alone() {
        let rect = Rect::new(10, 10, 200, 100);
        let form = Form::Box { rect, radius: 8.0, stroke: 1.0, softness: 1.0 };
        let border = Shape { form, color: Default::default(), opacity: 1.0, bounds: rect };
        let mut damage = Damage::default();
        damage.add_difference(&Layer::default(), &Layer { shapes: vec![border], texts: Vec::new() });
        assert!(!damage.touches(rect.inset(8, 1)));
        assert!(damage.touches(Rect::new(100, 109, 1, 1)));
    }
}

//! Whole-pixel geometry, with the origin at the top left.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

/// The way in which neighbours follow each other: `Horizontal` is side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Axis {
    Horizontal,
    Vertical,
}

impl Direction {
    pub fn axis(self) -> Axis {
        match self {
            Self::Left | Self::Right => Axis::Horizontal,
            Self::Up | Self::Down => Axis::Vertical,
        }
    }

    /// Whether coordinates grow this way.
    pub fn is_forward(self) -> bool {
        matches!(self, Self::Right | Self::Down)
    }
}

impl Rect {
    /// A negative width or height becomes zero, so that a squeezed layout stays harmless.
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width: width.max(0), height: height.max(0) }
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        Point { x: self.x + self.width / 2, y: self.y + self.height / 2 }
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// Negative amounts grow the rectangle.
    pub fn inset(self, horizontal: i32, vertical: i32) -> Self {
        Self::new(self.x + horizontal, self.y + vertical, self.width - 2 * horizontal, self.height - 2 * vertical)
    }

    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        Self::new(x, y, self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y)
    }

    pub fn intersects(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    /// Takes a strip of at most `amount` pixels off one side, and returns the strip.
    pub fn cut(&mut self, side: Direction, amount: i32) -> Self {
        let Self { x, y, width, height } = *self;
        let (across, down) = (amount.min(width).max(0), amount.min(height).max(0));
        let (strip, rest) = match side {
            Direction::Left => (Self::new(x, y, across, height), Self::new(x + across, y, width - across, height)),
            Direction::Right => {
                (Self::new(x + width - across, y, across, height), Self::new(x, y, width - across, height))
            }
            Direction::Up => (Self::new(x, y, width, down), Self::new(x, y + down, width, height - down)),
            Direction::Down => (Self::new(x, y + height - down, width, down), Self::new(x, y, width, height - down)),
        };
        *self = rest;
        strip
    }

    /// A rectangle of the given size with the same centre.
    pub fn centred(self, width: i32, height: i32) -> Self {
        Self::new(self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height)
    }
}

//! Builds a scene: shapes, text and regions, in the theme's colours and at the display's scale.

use std::ops::Range;
use std::rc::Rc;

use accesskit::Role;

use super::wrap::wrap;
use crate::base::geometry::{Direction, Point, Rect, Size};
use crate::config::Theme;
use crate::gui::scene::{Form, Layer, Region, Scene, Shape, Text};
use crate::gui::target::Target;
use crate::gui::text::{Face, Shaped, Specification, Typesetter};
use crate::model::color::Rgb;

/// Sizes and radii in this module's interface are in logical pixels; rectangles are in real ones.
pub const BODY: f32 = 13.0;
pub const SMALL: f32 = 11.5;
/// The height of a row of wrapped text.
pub const ROW: f32 = 20.0;
pub const CONTROL_RADIUS: f32 = 6.0;
const PANEL_RADIUS: f32 = 10.0;

pub fn scaled(logical: f32, scale: f32) -> i32 {
    (logical * scale).round() as i32
}

#[derive(Clone)]
pub struct Label {
    text: String,
    color: Rgb,
    size: f32,
    face: Face,
    accents: Vec<(Range<usize>, Rgb)>,
}

impl Label {
    pub fn new(text: impl Into<String>, color: Rgb) -> Self {
        Self { text: text.into(), color, size: BODY, face: Face::Plain, accents: Vec::new() }
    }

    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    pub fn strong(self) -> Self {
        self.face(Face::Strong)
    }

    pub fn face(self, face: Face) -> Self {
        Self { face, ..self }
    }

    pub fn accents(self, accents: Vec<(Range<usize>, Rgb)>) -> Self {
        Self { accents, ..self }
    }

    pub fn followed_by(self, more: &str) -> Self {
        Self { text: self.text + more, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

pub struct Painter<'frame> {
    pub theme: &'frame Theme,
    scale: f32,
    typesetter: &'frame mut Typesetter,
    hovered: Option<Target>,
    clip: Rect,
    scene: Scene,
}

impl<'frame> Painter<'frame> {
    pub fn new(
        theme: &'frame Theme,
        typesetter: &'frame mut Typesetter,
        size: Size,
        scale: f32,
        hovered: Option<Target>,
    ) -> Self {
        typesetter.start_scene();
        let scene = Scene { size, background: theme.window, ..Scene::default() };
        Self { theme, scale, typesetter, hovered, clip: Rect::new(0, 0, size.width, size.height), scene }
    }

    pub fn finish(self) -> Scene {
        self.scene
    }

    pub fn window(&self) -> Rect {
        Rect::new(0, 0, self.scene.size.width, self.scene.size.height)
    }

    pub fn pixels(&self, logical: f32) -> i32 {
        scaled(logical, self.scale)
    }

    pub fn hairline(&self) -> i32 {
        (self.scale as i32).max(1)
    }

    /// Takes a strip, measured in logical pixels, off one side of the room.
    pub fn cut(&self, room: &mut Rect, side: Direction, logical: f32) -> Rect {
        room.cut(side, self.pixels(logical))
    }

    pub fn inset(&self, rect: Rect, horizontal: f32, vertical: f32) -> Rect {
        rect.inset(self.pixels(horizontal), self.pixels(vertical))
    }

    /// All that follows lies above the cells, and above all that came before.
    pub fn raise(&mut self) {
        self.scene.overlays.push(Layer::default());
    }

    pub fn clipped<Value>(&mut self, clip: Rect, paint: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.clip;
        self.clip = outer.intersection(clip);
        let value = paint(self);
        self.clip = outer;
        value
    }

    fn layer(&mut self) -> &mut Layer {
        self.scene.overlays.last_mut().unwrap_or(&mut self.scene.base)
    }

    pub fn shape(&mut self, form: Form, bounds: Rect, color: Rgb, opacity: f32) {
        let bounds = bounds.intersection(self.clip);
        if !bounds.is_empty() {
            self.layer().shapes.push(Shape { form, color, opacity, bounds });
        }
    }

    fn rounded(&self, rect: Rect, radius: f32, stroke: f32) -> Form {
        let radius = (radius * self.scale).min(rect.width.min(rect.height) as f32 / 2.0);
        Form::Box { rect, radius, stroke, softness: 1.0 }
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, color: Rgb) {
        self.wash(rect, radius, color, 1.0);
    }

    pub fn wash(&mut self, rect: Rect, radius: f32, color: Rgb, opacity: f32) {
        self.shape(self.rounded(rect, radius, 0.0), rect, color, opacity);
    }

    pub fn outline(&mut self, rect: Rect, radius: f32, color: Rgb) {
        self.shape(self.rounded(rect, radius, self.hairline() as f32), rect, color, 1.0);
    }

    /// An outline that is `width` thick.
    pub fn ring(&mut self, rect: Rect, radius: f32, width: f32, color: Rgb) {
        self.shape(self.rounded(rect, radius, self.pixels(width) as f32), rect, color, 1.0);
    }

    /// Takes a hairline off one side of the room, and draws it.
    pub fn rule(&mut self, room: &mut Rect, side: Direction) {
        self.fill(room.cut(side, self.hairline()), 0.0, self.border());
    }

    /// A raised surface is near the theme's border in colour, so its lines are stronger.
    fn border(&self) -> Rgb {
        self.theme.border.mix(self.theme.dim, if self.scene.overlays.is_empty() { 0.0 } else { 0.2 })
    }

    /// A raised surface with its shadow, which keeps clicks from what is below.
    pub fn panel(&mut self, rect: Rect, role: Role, label: String) {
        let softness = 24.0 * self.scale;
        let cast = Rect { y: rect.y + self.pixels(5.0), ..rect };
        let form = Form::Box { rect: cast, radius: softness / 2.0, stroke: 0.0, softness };
        let mut around = self.inset(cast, -12.0, -12.0);
        // The panel hides the middle of its shadow, so only the rim is drawn.
        for side in [Direction::Up, Direction::Down, Direction::Left, Direction::Right] {
            let rim = self.cut(&mut around, side, 22.0);
            self.shape(form, rim, Rgb::default(), if self.theme.window.is_dark() { 0.5 } else { 0.18 });
        }
        self.fill(rect, PANEL_RADIUS, self.theme.surface);
        self.outline(rect, PANEL_RADIUS, self.border());
        self.region(rect, Target::Panel, role, label);
    }

    /// Starts a modal layer. A click anywhere outside what follows dismisses it.
    pub fn backdrop(&mut self, dimmed: bool) {
        self.raise();
        if dimmed {
            self.wash(self.window(), 0.0, Rgb::default(), if self.theme.window.is_dark() { 0.5 } else { 0.2 });
        }
        self.region(self.window(), Target::Backdrop, Role::GenericContainer, String::new());
    }

    /// Returns whether the pointer is over it.
    pub fn region(&mut self, rect: Rect, target: Target, role: Role, label: String) -> bool {
        self.scene.regions.push(Region { rect: rect.intersection(self.clip), target, role, label });
        self.is_hovered(target)
    }

    pub fn is_hovered(&self, target: Target) -> bool {
        self.hovered == Some(target)
    }

    pub fn caret(&self) -> Option<Rect> {
        self.scene.caret
    }

    pub fn set_caret(&mut self, caret: Rect) {
        self.scene.caret = Some(caret);
    }

    /// The sunken box of a field.
    pub fn well(&mut self, rect: Rect, focused: bool) {
        self.fill(rect, CONTROL_RADIUS, self.theme.palette.background);
        self.outline(rect, CONTROL_RADIUS, if focused { self.theme.accent } else { self.theme.border });
    }

    fn tenths(&self, size: f32) -> u32 {
        (size * self.scale * 10.0).round() as u32
    }

    /// The bytes of each row.
    pub fn wrap(&mut self, text: &str, (face, size): (Face, f32), width: i32) -> Vec<Range<usize>> {
        let (tenths, mut ascii) = (self.tenths(size), [None; 128]);
        wrap(text, width as f32, |character| {
            let mut measure = || self.typesetter.advance(character, face, tenths);
            match ascii.get_mut(character as usize) {
                Some(known) => *known.get_or_insert_with(measure),
                None => measure(),
            }
        })
    }

    /// One line, no wider than `limit`.
    pub fn typeset(&mut self, label: &Label, limit: Option<i32>) -> Rc<Shaped> {
        self.typesetter.shape(Specification {
            text: label.text.clone(),
            size_tenths: self.tenths(label.size),
            face: label.face,
            accents: label.accents.clone(),
            limit,
        })
    }

    pub fn width(&mut self, label: &Label) -> i32 {
        self.typeset(label, None).size.width
    }

    pub fn place(&mut self, shaped: Rc<Shaped>, origin: Point, color: Rgb) {
        // A glyph can reach a little past its advance.
        let reach = Rect::new(origin.x, origin.y, shaped.size.width, shaped.size.height).inset(-self.hairline(), 0);
        let bounds = reach.intersection(self.clip);
        if shaped.size.width > 0 && !bounds.is_empty() {
            self.layer().texts.push(Text { shaped, origin, color, bounds });
        }
    }

    /// Draws one line at the left or right of the room, and takes its width and `gap` from the room. Text that is
    /// too long ends in an ellipsis, and is left out where only the ellipsis would fit.
    pub fn label(&mut self, room: &mut Rect, side: Direction, label: &Label, gap: f32) {
        let mut shaped = self.typeset(label, None);
        if label.text.is_empty() || room.width < shaped.size.width.min(self.pixels(label.size * 2.2)) {
            return;
        }
        if shaped.size.width > room.width {
            shaped = self.typeset(label, Some(room.width));
        }
        let slot = room.cut(side, shaped.size.width);
        let origin = Point { x: slot.x, y: slot.y + (slot.height - shaped.size.height) / 2 };
        self.place(shaped, origin, label.color);
        self.cut(room, side, gap);
    }

    pub fn label_centred(&mut self, room: Rect, label: &Label) {
        let width = self.width(label).min(room.width);
        self.label(&mut room.centred(width, room.height), Direction::Left, label, 0.0);
    }
}

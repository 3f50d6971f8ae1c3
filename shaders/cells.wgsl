// Terminal cells. One quad covers a run of changed cells, and each pixel looks up its cell, then its glyph.

// Each texel is a cell: ink colour and atlas column in x; paper colour, atlas row and a colour flag in y.
@group(0) @binding(0) var cells: texture_2d<u32>;
// Cell-sized tiles: coverage in alpha for text, premultiplied colour for emoji.
@group(0) @binding(1) var atlas: texture_2d<f32>;

override cells_per_row_log2: u32;

struct Run {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) origin_and_cell: vec4f,
    @location(1) @interpolate(flat) first: u32,
}

@vertex
fn place(
    @builtin(vertex_index) corner: u32,
    @location(0) bounds: vec4f,
    @location(1) origin_and_cell: vec4f,
    @location(2) first: u32,
) -> Run {
    let at = select(bounds.xy, bounds.zw, vec2((corner & 1u) != 0u, (corner & 2u) != 0u));
    return Run(vec4(at, 0.0, 1.0), origin_and_cell, first);
}

fn colour(packed: u32) -> vec3f {
    return vec3f(vec3i(vec3(packed, packed >> 8u, packed >> 16u) & vec3(255u))) * (1.0 / 255.0);
}

struct Ink {
    premultiplied: vec4f,
    paper: vec3f,
}

fn ink(run: Run) -> Ink {
    let size = run.origin_and_cell.zw;
    let local = run.position.xy - run.origin_and_cell.xy;
    let column = floor(local.x / size.x);
    let index = i32(run.first) + i32(column);
    let cell = textureLoad(cells, vec2(index & ((1 << cells_per_row_log2) - 1), index >> cells_per_row_log2), 0).xy;
    let tile = vec2(f32(i32(cell.x >> 24u)) - column, f32(i32((cell.y >> 24u) & 127u)));
    let texel = textureLoad(atlas, vec2i(tile * size + local), 0);
    let tint = select(texel.a, 0.0, i32(cell.y) < 0);
    return Ink(vec4(texel.rgb + colour(cell.x) * tint, texel.a), colour(cell.y));
}

// Blank cells, whose colour comes in place of an index.
@fragment
fn fill(run: Run) -> @location(0) vec4f {
    return vec4(colour(run.first), 1.0);
}

// A glyph on its background. Needs no blending, so it replaces whatever the cell showed.
@fragment
fn opaque(run: Run) -> @location(0) vec4f {
    let found = ink(run);
    return vec4(found.premultiplied.rgb + found.paper * (1.0 - found.premultiplied.a), 1.0);
}

// Underlines and cursors, blended over a cell that was just drawn.
@fragment
fn over(run: Run) -> @location(0) vec4f {
    return ink(run).premultiplied;
}

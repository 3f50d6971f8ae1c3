// The chrome's boxes, borders, shadows and icons, from signed distances.

struct Shape {
    @builtin(position) position: vec4f,
    // A box's corners, or a line's ends.
    @location(0) @interpolate(flat) points: vec4f,
    // Kind, radius, stroke width (zero fills), and the width of the soft edge.
    @location(1) @interpolate(flat) form: vec4f,
    @location(2) @interpolate(flat) premultiplied: vec4f,
}

const DIAMOND = 1.0;
const LINE = 2.0;

@vertex
fn place(
    @builtin(vertex_index) corner: u32,
    @location(0) bounds: vec4f,
    @location(1) points: vec4f,
    @location(2) form: vec4f,
    @location(3) colour: vec4f,
) -> Shape {
    let at = select(bounds.xy, bounds.zw, vec2((corner & 1u) != 0u, (corner & 2u) != 0u));
    return Shape(vec4(at, 0.0, 1.0), points, form, vec4(colour.rgb * colour.a, colour.a));
}

// The inside of a large box, where every pixel is the same.
@fragment
fn flat(shape: Shape) -> @location(0) vec4f {
    return shape.premultiplied;
}

@fragment
fn edged(shape: Shape) -> @location(0) vec4f {
    let radius = shape.form.y;
    let span = shape.points.zw - shape.points.xy;
    let offset = shape.position.xy - shape.points.xy;

    var centred = offset - span * 0.5;
    var extent = span * 0.5;
    if shape.form.x == DIAMOND {
        centred = vec2(centred.x + centred.y, centred.x - centred.y) * 0.70710678;
        extent *= 0.70710678;
    }
    let beyond = abs(centred) - extent + radius;
    var reach = length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0);
    if shape.form.x == LINE {
        reach = length(offset - span * saturate(dot(offset, span) / max(dot(span, span), 1e-6)));
    }
    var outside = reach - radius;
    if shape.form.z > 0.0 {
        outside = abs(outside + shape.form.z * 0.5) - shape.form.z * 0.5;
    }
    let coverage = saturate(0.5 - outside / shape.form.w);
    // A shadow fades out gently, where a one-pixel edge stays linear.
    return shape.premultiplied * select(coverage, coverage * coverage, shape.form.w > 1.0);
}

//! A region that surrounds an obstacle has a second contour round it, which rerecast would fill in or fail on. This cuts
//! each such hole open to its region's outline, which leaves one contour that can be triangulated.

use glam::IVec2;
use gridrealm_spatial::bounds::sides;
use rerecast::Contour;
use std::collections::BTreeMap;

/// Turned so that the region is on the left of each edge.
fn corners(contour: &Contour) -> Vec<IVec2> {
    contour.vertices.iter().map(|(vertex, _)| IVec2::new(vertex.z.into(), vertex.x.into())).collect()
}

/// Positive if `point` is left of the way from `a` to `b`.
fn side(a: IVec2, b: IVec2, point: IVec2) -> i32 {
    (b - a).perp_dot(point - a).signum()
}

/// Whether the way from a corner to `point` starts inside the region.
fn looks_inward(corners: &[IVec2], index: usize, point: IVec2) -> bool {
    let [before, at, after] = [corners.len() - 1, 0, 1].map(|step| corners[(index + step) % corners.len()]);
    let lefts = [side(before, at, point) > 0, side(at, after, point) > 0];
    if side(before, at, after) >= 0 { lefts[0] && lefts[1] } else { lefts[0] || lefts[1] }
}

fn meets(from: IVec2, to: IVec2, (a, b): (IVec2, IVec2)) -> bool {
    let runs_through_corner = side(from, to, a) == 0 && (from - a).dot(to - a) < 0;
    runs_through_corner || (side(from, to, a) * side(from, to, b) < 0 && side(a, b, from) * side(a, b, to) < 0)
}

/// The shortest cut from the outline to any of the holes: a corner of the outline, the hole, and its corner.
fn find_cut(outline: &[IVec2], holes: &[Vec<IVec2>]) -> Option<(usize, usize, usize)> {
    let ends = holes.iter().enumerate().flat_map(|(hole, corners)| (0..corners.len()).map(move |end| (hole, end)));
    let mut cuts: Vec<_> =
        ends.flat_map(|(hole, end)| (0..outline.len()).map(move |start| (start, hole, end))).collect();
    cuts.sort_by_key(|&(start, hole, end)| outline[start].distance_squared(holes[hole][end]));
    cuts.into_iter().find(|&(start, hole, end)| {
        let (from, to) = (outline[start], holes[hole][end]);
        let mut edges = holes.iter().map(Vec::as_slice).chain([outline]).flat_map(sides);
        looks_inward(outline, start, to)
            && looks_inward(&holes[hole], end, from)
            && !edges.any(|edge| meets(from, to, edge))
    })
}

/// `None` for a region with a hole that cannot be reached.
pub fn open_holes(contours: Vec<Contour>) -> Vec<Option<Contour>> {
    let mut regions = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for contour in contours {
        let area: i32 = sides(&corners(&contour)).map(|(a, b)| a.perp_dot(b)).sum();
        let (outlines, holes) = regions.entry(contour.region.bits()).or_default();
        // One with no area has been simplified to nothing.
        if area != 0 {
            if area > 0 { outlines } else { holes }.push(contour);
        }
    }
    let mut opened = Vec::new();
    for (mut outlines, mut holes) in regions.into_values() {
        while let [outline] = &mut outlines[..]
            && let Some((start, hole, end)) =
                find_cut(&corners(outline), &holes.iter().map(corners).collect::<Vec<_>>())
        {
            let hole = holes.swap_remove(hole).vertices;
            let detour = [&hole[end..], &hole[..=end], &outline.vertices[start..=start]].concat();
            outline.vertices.splice(start + 1..start + 1, detour);
        }
        opened.extend(outlines.into_iter().map(|outline| holes.is_empty().then_some(outline)));
    }
    opened
}

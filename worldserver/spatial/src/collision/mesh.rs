//! Rays against the triangles of one model: a tree with sixteen boxes to a node and four triangles to a leaf, tested
//! four at once. A query's time goes to waiting for one node after another, so few levels matter more than few tests.

use super::partition::{MAX_DEPTH, Part, Piece, WIDTH};
use crate::{Bounds, Ray};
use glam::{Vec3, Vec3A, Vec4};

const GROUPS: usize = WIDTH / 4;
/// Triangles overlap by this share of their size, so that no ray slips between two.
const OVERLAP: f32 = 1e-4;

/// Four vectors, an axis to a row.
type Rows = [Vec4; 3];

struct Node {
    /// For each axis, the least and the greatest.
    planes: [[[Vec4; GROUPS]; 2]; 3],
    children: [u32; WIDTH],
    /// A bit for each child that is a packet.
    leaves: u32,
}

#[repr(align(64))]
struct Packet {
    corner: Rows,
    first_edge: Rows,
    second_edge: Rows,
    normal: Rows,
}

pub struct Mesh {
    nodes: Vec<Node>,
    packets: Vec<Packet>,
    /// For each packet, where its triangles were in the input.
    triangles: Vec<[u32; 4]>,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshHit {
    pub share: f32,
    pub triangle: u32,
    /// The cosine between the triangle's normal and the way back along the ray: positive at its front, from which its
    /// corners go anticlockwise.
    pub facing: f32,
}

fn dot(a: &Rows, b: &Rows) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A ray with each number four times over.
struct WideRay {
    origin: Rows,
    span: Rows,
    inverse: Rows,
    /// For each axis, which of a node's planes the ray meets first.
    near: [usize; 3],
}

impl WideRay {
    #[inline(always)]
    fn new(ray: &Ray) -> Self {
        let spread = |vector: Vec3A| [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)];
        let backward = ray.inverse.is_negative_bitmask() as usize;
        let near = [backward & 1, backward >> 1 & 1, backward >> 2 & 1];
        Self { origin: spread(ray.origin), span: spread(ray.span), inverse: spread(ray.inverse), near }
    }

    /// A bit for each box that is met.
    #[inline(always)]
    fn meets_boxes(&self, node: &Node, limit: Vec4) -> u32 {
        let mut met = 0;
        for group in 0..GROUPS {
            let plane = |axis: usize, far: usize| node.planes[axis][(self.near[axis] ^ far) & 1][group];
            let at = |axis: usize, far: usize| (plane(axis, far) - self.origin[axis]) * self.inverse[axis];
            let enter = at(0, 0).max(at(1, 0)).max(at(2, 0).max(Vec4::ZERO));
            met |= enter.cmple(at(0, 1).min(at(1, 1)).min(at(2, 1).min(limit))).bitmask() << (4 * group);
        }
        met
    }

    /// A bit for each triangle that is met, and where each is.
    #[inline(always)]
    fn meets_triangles(&self, packet: &Packet, limit: Vec4) -> (u32, Vec4) {
        let (to, span) = (|axis: usize| packet.corner[axis] - self.origin[axis], &self.span);
        let cross = |a: usize, b: usize| to(a) * span[b] - to(b) * span[a];
        // Written out, because `array::map` is not inlined here.
        let (cross, to) = ([cross(1, 2), cross(2, 0), cross(0, 1)], [to(0), to(1), to(2)]);
        // A flat or unused triangle divides by zero, and then fails a comparison.
        let scale = dot(&packet.normal, span).recip();
        let (u, v) = (dot(&packet.second_edge, &cross) * scale, -dot(&packet.first_edge, &cross) * scale);
        let share = dot(&packet.normal, &to) * scale;
        let is_inside = u.min(v).cmpge(Vec4::splat(-OVERLAP)) & (u + v).cmple(Vec4::splat(1.0 + OVERLAP));
        ((is_inside & share.cmpgt(Vec4::ZERO) & share.cmplt(limit)).bitmask(), share)
    }
}

impl Mesh {
    /// The corners must be finite.
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let piece = |(triangle, corners): (u32, &[Vec3; 3])| Piece { bounds: Bounds::of(*corners), triangle };
        let mut pieces: Vec<_> = (0..).zip(triangles).map(piece).collect();
        let whole = Part::new(&mut pieces);
        let mut mesh = Self { nodes: Vec::new(), packets: Vec::new(), triangles: Vec::new(), bounds: whole.bounds };
        mesh.add_node(whole, triangles, 0);
        mesh.nodes.shrink_to_fit();
        mesh.packets.shrink_to_fit();
        mesh
    }

    fn add_node(&mut self, part: Part, triangles: &[[Vec3; 3]], depth: u32) -> u32 {
        let index = self.nodes.len();
        let planes = [[[Vec4::INFINITY; GROUPS], [Vec4::NEG_INFINITY; GROUPS]]; 3];
        self.nodes.push(Node { planes, children: [0; WIDTH], leaves: 0 });
        for (lane, part) in part.divide(depth).into_iter().enumerate() {
            // So that a ray in the plane of a box's face is inside it.
            let bounds = part.bounds.grown(1e-4 + 1e-6 * part.bounds.min.abs().max(part.bounds.max).max_element());
            let count = part.pieces.len();
            let child = match count {
                0 => continue,
                1..=4 => self.add_packet(part.pieces, triangles),
                _ => self.add_node(part, triangles, depth + 1),
            };
            let node = &mut self.nodes[index];
            node.children[lane] = child;
            node.leaves |= u32::from(count <= 4) << lane;
            for axis in 0..3 {
                let [least, greatest] = &mut node.planes[axis];
                (least[lane / 4][lane % 4], greatest[lane / 4][lane % 4]) = (bounds.min[axis], bounds.max[axis]);
            }
        }
        index as u32
    }

    fn add_packet(&mut self, pieces: &[Piece], triangles: &[[Vec3; 3]]) -> u32 {
        let indices: [_; 4] = std::array::from_fn(|lane| pieces.get(lane).map(|piece| piece.triangle));
        let corners = indices.map(|index| index.map_or([Vec3::ZERO; 3], |index| triangles[index as usize]));
        let rows = |vector: fn([Vec3; 3]) -> Vec3| {
            let vectors = corners.map(vector);
            [0, 1, 2].map(|axis| Vec4::from_array(vectors.map(|it| it[axis])))
        };
        self.packets.push(Packet {
            corner: rows(|[a, ..]| a),
            first_edge: rows(|[a, b, _]| b - a),
            second_edge: rows(|[a, _, c]| c - a),
            normal: rows(|[a, b, c]| (b - a).cross(c - a)),
        });
        self.triangles.push(indices.map(Option::unwrap_or_default));
        self.packets.len() as u32 - 1
    }

    /// Offers each packet whose box the ray meets before the limit. `meet` gives the new limit, or `None` to stop.
    #[inline(always)]
    fn search(&self, ray: &WideRay, limit: f32, mut meet: impl FnMut(usize, Vec4) -> Option<Vec4>) -> Option<()> {
        // For each level above: a node, and which of its inner children are still to be visited.
        let (mut stack, mut depth, mut index, mut limit) = ([(0, 0); MAX_DEPTH], 0, 0, Vec4::splat(limit));
        loop {
            let mut node = &self.nodes[index as usize];
            let met = ray.meets_boxes(node, limit);
            for lane in lanes(met & node.leaves) {
                limit = meet(node.children[lane % WIDTH] as usize, limit)?;
            }
            let mut inner = met & !node.leaves;
            if inner == 0 {
                if depth == 0 {
                    return Some(());
                }
                depth -= 1;
                (index, inner) = stack[depth % MAX_DEPTH];
                node = &self.nodes[index as usize];
            }
            let rest = inner & (inner - 1);
            stack[depth % MAX_DEPTH] = (index, rest);
            depth += usize::from(rest != 0);
            index = node.children[inner.trailing_zeros() as usize % WIDTH];
        }
    }

    /// Whether any triangle, from either side, lies strictly between the ray's ends.
    #[inline]
    pub fn blocks(&self, ray: &Ray) -> bool {
        let ray = WideRay::new(ray);
        let passes =
            |packet: usize, _| (ray.meets_triangles(&self.packets[packet], Vec4::ONE).0 == 0).then_some(Vec4::ONE);
        self.search(&ray, 1.0, passes).is_none()
    }

    /// The nearest triangle before `limit` that `counts`.
    pub fn first_hit(&self, ray: &Ray, mut limit: f32, counts: impl Fn(u32) -> bool) -> Option<MeshHit> {
        let (span, ray, mut nearest) = (ray.span, WideRay::new(ray), None);
        self.search(&ray, limit, |packet, wide_limit| {
            let (met, share) = ray.meets_triangles(&self.packets[packet], wide_limit);
            for lane in lanes(met) {
                let triangle = self.triangles[packet][lane];
                if share[lane] < limit && counts(triangle) {
                    limit = share[lane];
                    nearest = Some((packet, lane));
                }
            }
            Some(Vec4::splat(limit))
        });
        nearest.map(|(packet, lane)| {
            let [x, y, z] = &self.packets[packet].normal;
            let normal = Vec3A::new(x[lane], y[lane], z[lane]);
            let facing = -normal.dot(span) / (normal.length() * span.length());
            MeshHit { share: limit, triangle: self.triangles[packet][lane], facing }
        })
    }

    /// Rebuilt from the packets, so a hair off what was given.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let vector = |rows: &Rows, lane: usize| Vec3::from_array(rows.map(|row| row[lane]));
        let in_use = self.packets.iter().flat_map(move |packet| {
            (0..4).filter(move |&lane| vector(&packet.normal, lane) != Vec3::ZERO).map(move |lane| (packet, lane))
        });
        in_use.map(move |(packet, lane)| {
            let corner = vector(&packet.corner, lane);
            [corner, corner + vector(&packet.first_edge, lane), corner + vector(&packet.second_edge, lane)]
        })
    }
}

fn lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

//! Who may see what. Each audience in use has a small number, which keys its buffers.

use rustc_hash::FxHashMap;

pub(super) type AudienceId = u16;
pub(super) const ID_BITS: u32 = 13;
/// Also stands in for any audience past the last number, so that running out hides and never reveals.
const NOBODY: AudienceId = 0;
const FIRST_TIDY: usize = 32;

/// Of an entity: what it takes to see it. As an eye: what the observer has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Audience {
    pub phases: u32,
    pub gm_level: u8,
    /// A group or a lone player, who alone see through stealth. 0 for no stealth.
    pub circle: u64,
}

impl Audience {
    pub fn open(phases: u32) -> Self {
        Self { phases, ..Self::default() }
    }

    pub fn sees(self, subject: Self) -> bool {
        self.phases & subject.phases != 0 && self.passes(subject)
    }

    /// Whether everyone who sees this also sees `other`.
    pub fn is_within(self, other: Self) -> bool {
        self.phases & !other.phases == 0 && self.passes(other)
    }

    fn passes(self, subject: Self) -> bool {
        self.gm_level >= subject.gm_level && (subject.circle == 0 || subject.circle == self.circle)
    }
}

pub(super) struct Audiences {
    /// By number, each with the numbers that it sees as an eye. A free number has no phases.
    all: Vec<(Audience, Vec<AudienceId>)>,
    ids: FxHashMap<Audience, AudienceId>,
    free: Vec<AudienceId>,
    tidy_at: usize,
}

impl Default for Audiences {
    fn default() -> Self {
        Self { all: vec![Default::default()], ids: FxHashMap::default(), free: Vec::new(), tidy_at: FIRST_TIDY }
    }
}

impl Audiences {
    pub fn sees(&self, eye: AudienceId, subject: AudienceId) -> bool {
        self.all[usize::from(eye)].0.sees(self.all[usize::from(subject)].0)
    }

    pub fn seen_by(&self, eye: AudienceId) -> &[AudienceId] {
        &self.all[usize::from(eye)].1
    }

    pub fn id_of(&mut self, audience: Audience) -> AudienceId {
        if let Some(&id) = self.ids.get(&audience) {
            return id;
        }
        if audience.phases == 0 || (self.free.is_empty() && self.all.len() == 1 << ID_BITS) {
            return NOBODY;
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Default::default());
            self.all.len() as AudienceId - 1
        });
        self.all.iter_mut().filter(|(eye, _)| eye.sees(audience)).for_each(|(_, seen)| seen.push(id));
        self.all[usize::from(id)].0 = audience;
        let seen = (0..).zip(&self.all).filter(|(_, (other, _))| audience.sees(*other)).map(|(id, _)| id).collect();
        self.all[usize::from(id)].1 = seen;
        self.ids.insert(audience, id);
        id
    }

    /// Frees the numbers that are not in use, once enough have gathered to pay for looking.
    pub fn tidy(&mut self, in_use: impl Iterator<Item = AudienceId>) {
        if self.ids.len() < self.tidy_at {
            return;
        }
        let mut is_used = vec![false; self.all.len()];
        in_use.for_each(|id| is_used[usize::from(id)] = true);
        for (_, id) in self.ids.extract_if(|_, id| !is_used[usize::from(*id)]) {
            self.all[usize::from(id)] = Default::default();
            self.free.push(id);
        }
        self.all.iter_mut().for_each(|(_, seen)| seen.retain(|&id| is_used[usize::from(id)]));
        self.tidy_at = (self.ids.len() * 3 / 2).clamp(FIRST_TIDY, (1 << ID_BITS) - FIRST_TIDY);
    }
}

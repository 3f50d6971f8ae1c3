//! Changes to the split tree. Knows nothing of pixels or focus.
//!
//! Every change leaves the tree normal: a split has two or more children, none of them a split on the same axis, and
//! positive shares that add up to one.

use super::Node;
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction};

/// Shares that differ by less than this were made equal, not dragged: it is under a pixel of a 4K display.
const SAME_SHARE: f32 = 0.0002;

/// Who gives up room for a new pane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Donor {
    Target,
    /// Equal siblings stay equal, so that two splits give thirds. Among others the target alone gives.
    EqualSiblings,
}

impl Node {
    /// A normal tree from one or more normal children.
    pub(super) fn split(axis: Axis, parts: impl IntoIterator<Item = (f32, Self)>) -> Self {
        let mut children = Vec::new();
        for (share, child) in parts {
            match child {
                Self::Split { axis: inner, children: nested } if inner == axis => {
                    children.extend(nested.into_iter().map(|(part, node)| (share * part, node)));
                }
                child => children.push((share, child)),
            }
        }
        if children.len() == 1 {
            return children.remove(0).1;
        }
        let total: f32 = children.iter().map(|(share, _)| share).sum();
        children.iter_mut().for_each(|(share, _)| *share /= total);
        Self::Split { axis, children }
    }

    /// Two trees, with `new` on the given side and taking `share` of the room.
    pub(super) fn joined(self, new: Self, side: Direction, share: f32) -> Self {
        let (old, new) = ((1.0 - share, self), (share, new));
        Self::split(side.axis(), if side.is_forward() { [old, new] } else { [new, old] })
    }

    pub(super) fn panes(&self) -> Vec<PaneId> {
        match self {
            Self::Pane(pane) => vec![*pane],
            Self::Split { children, .. } => children.iter().flat_map(|(_, child)| child.panes()).collect(),
        }
    }

    pub(super) fn contains(&self, pane: PaneId) -> bool {
        match self {
            Self::Pane(own) => *own == pane,
            Self::Split { children, .. } => children.iter().any(|(_, child)| child.contains(pane)),
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Pane(_) => 0,
            Self::Split { children, .. } => 1 + children.iter().map(|(_, child)| child.depth()).max().unwrap_or(0),
        }
    }

    /// The most tiles that follow each other along an axis.
    pub(super) fn span(&self, along: Axis) -> usize {
        let Self::Split { axis, children } = self else { return 1 };
        let spans = children.iter().map(|(_, child)| child.span(along));
        if *axis == along { spans.sum() } else { spans.max().unwrap_or(1) }
    }

    /// The same arrangement, with the room shared as fairly as it allows.
    pub(super) fn evened(self) -> Self {
        let Self::Split { axis, children } = self else { return self };
        Self::split(axis, children.into_iter().map(|(_, child)| (child.span(axis) as f32, child.evened())))
    }

    pub(super) fn with_pane_beside(self, pane: PaneId, target: PaneId, side: Direction, donor: Donor) -> Self {
        match self {
            Self::Pane(own) if own == target => self.joined(Self::Pane(pane), side, 0.5),
            Self::Pane(_) => self,
            Self::Split { axis, children } => {
                let stay_equal = donor == Donor::EqualSiblings && axis == side.axis() && are_equal(&children);
                let parts = children.into_iter().map(|(share, child)| {
                    let doubles = stay_equal && child == Self::Pane(target);
                    (if doubles { 2.0 * share } else { share }, child.with_pane_beside(pane, target, side, donor))
                });
                Self::split(axis, parts)
            }
        }
    }

    /// Equal siblings stay equal. Otherwise one neighbour takes the room, which undoes a split.
    pub(super) fn without(self, pane: PaneId) -> Option<Self> {
        let (axis, mut children) = match self {
            Self::Pane(own) => return (own != pane).then_some(self),
            Self::Split { axis, children } => (axis, children),
        };
        if let Some(index) = children.iter().position(|(_, child)| *child == Self::Pane(pane)) {
            let were_equal = are_equal(&children);
            let (freed, _) = children.remove(index);
            if !were_equal {
                children[index.saturating_sub(1)].0 += freed;
            }
        }
        Some(Self::split(axis, children.into_iter().filter_map(|(share, child)| Some((share, child.without(pane)?)))))
    }

    pub(super) fn rename(&mut self, new_name: &impl Fn(PaneId) -> PaneId) {
        match self {
            Self::Pane(pane) => *pane = new_name(*pane),
            Self::Split { children, .. } => children.iter_mut().for_each(|(_, child)| child.rename(new_name)),
        }
    }
}

fn are_equal(children: &[(f32, Node)]) -> bool {
    children.windows(2).all(|pair| (pair[0].0 - pair[1].0).abs() < SAME_SHARE)
}

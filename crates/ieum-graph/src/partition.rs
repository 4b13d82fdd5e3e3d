//! Nodes divided into groups.

use petgraph::unionfind::UnionFind;

use crate::Csr;

/// Groups of nodes, numbered in the order of their first members.
#[derive(Clone, Debug)]
pub struct Partition {
    groups: Vec<u32>,
    members: Csr<u32>,
}

impl Partition {
    /// The connected components of `links`, whose ends are all below `nodes`.
    pub fn joining(nodes: usize, links: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let mut sets = UnionFind::new(nodes);
        links.into_iter().for_each(|[a, b]| _ = sets.union(a, b));
        Self::by_labels(sets.into_labeling())
    }

    /// Groups the nodes that have one label. Every label is below the number of nodes.
    pub fn by_labels(mut labels: Vec<u32>) -> Self {
        let (mut numbers, mut count) = (vec![None; labels.len()], 0);
        for label in &mut labels {
            *label = *numbers[*label as usize].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
        }
        let members = Csr::group(count as usize, labels.iter().copied().zip(0..));
        Self { groups: labels, members }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.groups.len()
    }

    /// The number of a node's group.
    pub fn group_of(&self, node: u32) -> u32 {
        self.groups[node as usize]
    }

    /// A group's members, in order.
    pub fn members(&self, group: u32) -> &[u32] {
        self.members.row(group as usize)
    }

    /// All members of a node's group, itself included.
    pub fn fellows(&self, node: u32) -> &[u32] {
        self.members(self.group_of(node))
    }

    /// Every group's members.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.members.rows()
    }

    /// Whether every node is alone.
    pub fn is_discrete(&self) -> bool {
        self.groups.len() == self.members.row_count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_numbered_by_their_first_members() {
        let partition = Partition::joining(5, [[4, 1], [3, 0], [1, 2]]);
        assert!(partition.groups().eq([&[0, 3][..], &[1, 2, 4]]));
        assert_eq!((partition.group_of(4), partition.fellows(3)), (1, &[0, 3][..]));
        assert!(!partition.is_discrete() && Partition::joining(2, [[1, 1]]).is_discrete());
    }
}

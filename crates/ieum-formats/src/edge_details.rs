//! What a table says of its edges besides their ends, such as a weight or a date.

/// The rows of a table of edges that have something in a further column.
#[derive(Clone, Debug, Default)]
pub struct EdgeDetails {
    /// The further columns' names.
    pub columns: Vec<String>,
    /// In the order of the file. An edge may have several.
    pub rows: Vec<DetailedEdge>,
}

/// One such row.
#[derive(Clone, Debug)]
pub struct DetailedEdge {
    /// The id of the entity that it leaves.
    pub head: Box<str>,
    /// Its relation, or the key of its attribute.
    pub relation: Box<str>,
    /// An entity's id, or a literal's text.
    pub tail: Box<str>,
    /// A literal's language or datatype, which may be empty. `None` for an entity.
    pub tail_tag: Option<Box<str>>,
    /// Each value with its place among the further columns.
    pub values: Box<[(usize, Box<str>)]>,
}

//! Dependency trees, triples, and the graph that they form.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Span;

/// The most sentences that GLAF reads together.
pub const MAX_CHAIN: usize = 4;

/// A dependency tree in Universal Dependencies' terms.
pub type Tree = Vec<Word>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Word {
    /// One word, or a whole page title that was kept together.
    pub text: String,
    pub span: Span,
    pub tag: String,
    /// An index into the tree; `None` for the root.
    pub head: Option<usize>,
    pub relation: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Triple {
    pub subject: Part,
    pub relation: Part,
    /// Empty after a verb that stands alone.
    pub object: Part,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub text: String,
    /// Its words in the sentence. Empty for an implied word, such as the "is" of an apposition.
    pub spans: Vec<Span>,
    /// The words ("She", "The film") stood for the page's subject, and `text` is the page's title.
    pub resolved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Predicate,
    Time,
    Place,
    Purpose,
    Reason,
    /// The sentence gave no triple, so all of it is the object.
    Sentence,
}

/// Triple number `triple` of `Retrieval::sentences[sentence]`. Shown from 1, as "2.1".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TripleId {
    pub sentence: usize,
    pub triple: usize,
}

/// A node's name, which stays the same across edits. A chain is shown as "2.1+3.2".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NodeId {
    pub first: TripleId,
    /// Set for a chain: the triple by which it entered its second sentence, and so on.
    pub second: Option<TripleId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub third: Option<TripleId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fourth: Option<TripleId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Graph {
    pub claim_tree: Tree,
    /// The whole claim. The paper's GLAF and chains by rule have one for each of its predicates.
    pub clauses: Vec<Clause>,
    /// One for each sentence that was read.
    pub parses: Vec<Parse>,
    /// The graph's vertices, by name. Mentions of one thing share a vertex.
    pub entities: Vec<String>,
    /// GLAF's nodes, which are the edges between entities: the triples, and then the chains.
    pub nodes: Vec<Node>,
    /// Triples that edits removed, with their spans in the sentence as it was.
    pub dropped: Vec<(TripleId, Triple)>,
    /// How many triples were left out because the graph was full.
    pub over_limit: usize,
}

/// One predicate of the claim, as a sentence of its own. The triple's spans refer to `text`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clause {
    pub text: String,
    pub triple: Triple,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parse {
    pub sentence: usize,
    pub tree: Tree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    pub id: NodeId,
    /// A chain has its first triple's subject and its last one's object, and no spans of its own.
    /// A triple that an edit reworded has none either.
    pub triple: Triple,
    /// Indices into `Graph::entities`.
    pub subject: usize,
    pub object: usize,
    /// For a chain: the entity at which its first two triples meet, if they do.
    pub bridge: Option<usize>,
    pub reworded: bool,
    /// For a chain that GLAF's attention made: the edge to each sentence after its first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Join>,
}

/// An edge that brought a sentence into a chain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Join {
    pub by: Joiner,
    /// A triple of a sentence that the chain had already.
    pub from: TripleId,
    pub to: TripleId,
    /// The attention on all the triples of `to`'s sentence.
    pub weight: f32,
    /// Counted from 0.
    pub round: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Joiner {
    Fission,
    Aggregation,
    /// An edit.
    Link,
}

impl Triple {
    /// For a sentence that gives no other.
    pub fn whole_sentence(text: &str, title: &str) -> Self {
        Self {
            subject: Part { text: title.to_owned(), spans: Vec::new(), resolved: !title.is_empty() },
            relation: Part::default(),
            object: Part { text: text.to_owned(), spans: vec![Span::whole(text)], resolved: false },
            role: Role::Sentence,
        }
    }

    pub fn parts(&self) -> [&Part; 3] {
        [&self.subject, &self.relation, &self.object]
    }
}

impl NodeId {
    /// `None` for no triples, or more than `MAX_CHAIN`.
    pub fn of(triples: &[TripleId]) -> Option<Self> {
        let [first, second, third, fourth]: [_; MAX_CHAIN] = std::array::from_fn(|at| triples.get(at).copied());
        Some(Self { first: first?, second, third, fourth }).filter(|_| triples.len() <= MAX_CHAIN)
    }

    pub fn sentences(self) -> impl Iterator<Item = usize> {
        self.triples().map(|triple| triple.sentence)
    }

    pub fn is_chain(self) -> bool {
        self.second.is_some()
    }

    pub fn holds(self, triple: TripleId) -> bool {
        self.triples().any(|member| member == triple)
    }

    /// The node's one triple, unless it is a chain.
    pub fn triple(self) -> Option<TripleId> {
        self.second.is_none().then_some(self.first)
    }

    pub fn triples(self) -> impl Iterator<Item = TripleId> {
        [Some(self.first), self.second, self.third, self.fourth].into_iter().flatten()
    }
}

impl Graph {
    pub fn node_named(&self, id: NodeId) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    /// A node's triple, even if an edit has dropped it.
    pub fn triple_named(&self, id: NodeId) -> Option<&Triple> {
        let dropped = || self.dropped.iter().find(|(other, _)| NodeId::from(*other) == id).map(|(_, triple)| triple);
        self.node_named(id).map(|node| &node.triple).or_else(dropped)
    }

    /// The nodes that are single triples: the edges of the drawn graph.
    pub fn edges(&self) -> Vec<&Node> {
        self.nodes.iter().filter(|node| !node.id.is_chain()).collect()
    }

    pub fn chains(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.id.is_chain())
    }
}

impl From<TripleId> for NodeId {
    fn from(first: TripleId) -> Self {
        Self { first, second: None, third: None, fourth: None }
    }
}

impl fmt::Display for TripleId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.sentence + 1, self.triple + 1)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.triples().map(|triple| triple.to_string()).collect::<Vec<_>>().join("+"))
    }
}

impl fmt::Display for Joiner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Fission => "fission",
            Self::Aggregation => "aggregation",
            Self::Link => "your link",
        })
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}; {}; {})", self.subject.text, self.relation.text, self.object.text)
    }
}

//! What-if edits, and the short commands that spell them.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Label, MAX_CHAIN, MAX_CLAIM_CHARS, NodeId, Passage, TripleId};

pub const MAX_ROUNDS: usize = 8;

pub const EDIT_SYNTAX: &str = "\
drop 2                      drop sentence 2
read 7                      make the verifiers read sentence 7
add TITLE | TEXT            add a sentence; the title is optional
reword 2 TEXT               reword sentence 2
drop 2.1                    drop triple 1 of sentence 2, and mask its words
reword 2.1 S | R | O        reword that triple
pin 2.1                     keep that node through pooling, to count as much as the best
cut 2.1 3.2                 cut that edge, so that no chain holds both nodes' sentences
link 2.1 3.2                have the two nodes read together
flatten LAYER               make fission, aggregation or pooling weigh all nodes alike
pool 10 5 3                 one round for each number, keeping that many nodes
answer 2 TEXT               set the reader's answer for phrase 2; with no text, it abstains
force 2 LABEL               force the verdict on phrase 2";

/// Sentences and phrases are counted from 0 here, and from 1 in commands. Later edits override earlier ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    DropSentence(usize),
    ReadSentence(usize),
    AddSentence(Passage),
    RewordSentence(usize, String),
    DropTriple(TripleId),
    RewordTriple(TripleId, [String; 3]),
    Pin(NodeId),
    /// Both ways, in fission and in aggregation. No chain crosses a cut.
    Cut(NodeId, NodeId),
    Link(NodeId, NodeId),
    Flatten(Layer),
    Pool(Vec<usize>),
    Answer(usize, Option<String>),
    Force(usize, Label),
}

/// One of the three parts of a GLAF round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Fission,
    Aggregation,
    Pooling,
}

impl Layer {
    pub const ALL: [Self; 3] = [Self::Fission, Self::Aggregation, Self::Pooling];

    pub fn name(self) -> &'static str {
        ["fission", "aggregation", "pooling"][self as usize]
    }
}

impl FromStr for Edit {
    type Err = String;

    fn from_str(command: &str) -> Result<Self, String> {
        if command.chars().count() > MAX_CLAIM_CHARS {
            return Err(format!("an edit may have {MAX_CLAIM_CHARS} characters at most"));
        }
        let (verb, arguments) = first_word(command);
        let (target, rest) = first_word(arguments);
        let names_triple = target.contains('.');
        let text = |text: &str| match text.trim() {
            "" => Err(format!("{command:?} lacks its text")),
            text => Ok(text.to_owned()),
        };
        Ok(match verb.to_lowercase().as_str() {
            "drop" if names_triple => Self::DropTriple(arguments.parse()?),
            "drop" => Self::DropSentence(index(arguments)?),
            "read" => Self::ReadSentence(index(arguments)?),
            "add" => {
                let (title, words) = arguments.split_once('|').unwrap_or(("", arguments));
                Self::AddSentence(Passage { title: title.trim().to_owned(), text: text(words)? })
            }
            "reword" if names_triple => match rest.splitn(3, '|').collect::<Vec<_>>()[..] {
                [subject, relation, object] => {
                    Self::RewordTriple(target.parse()?, [text(subject)?, text(relation)?, object.trim().to_owned()])
                }
                _ => return Err("a triple is written as SUBJECT | RELATION | OBJECT".to_owned()),
            },
            "reword" => Self::RewordSentence(index(target)?, text(rest)?),
            "pin" => Self::Pin(arguments.parse()?),
            "cut" => Self::Cut(target.parse()?, rest.parse()?),
            "link" => Self::Link(target.parse()?, rest.parse()?),
            "flatten" => {
                let layer = Layer::ALL.into_iter().find(|layer| layer.name().eq_ignore_ascii_case(arguments));
                Self::Flatten(layer.ok_or("flatten takes fission, aggregation or pooling")?)
            }
            "pool" => {
                let sizes = arguments.split([' ', ',']).filter(|size| !size.is_empty());
                let sizes = sizes.map(|size| Ok(index(size)? + 1)).collect::<Result<Vec<_>, String>>()?;
                if !(1..=MAX_ROUNDS).contains(&sizes.len()) {
                    return Err(format!(
                        "pool takes a size for each of 1 to {MAX_ROUNDS} rounds, as in \"pool 10 5 3\""
                    ));
                }
                Self::Pool(sizes)
            }
            "answer" => Self::Answer(index(target)?, text(rest).ok()),
            "force" => Self::Force(index(target)?, rest.parse()?),
            _ => {
                return Err(format!(
                    "{verb:?} is not an edit: use drop, read, add, reword, pin, cut, link, flatten, pool, answer or force"
                ));
            }
        })
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DropSentence(sentence) => write!(f, "drop {}", sentence + 1),
            Self::ReadSentence(sentence) => write!(f, "read {}", sentence + 1),
            Self::AddSentence(Passage { title, text }) if title.is_empty() && !text.contains('|') => {
                write!(f, "add {text}")
            }
            Self::AddSentence(Passage { title, text }) => write!(f, "add {title} | {text}"),
            Self::RewordSentence(sentence, text) => write!(f, "reword {} {text}", sentence + 1),
            Self::DropTriple(triple) => write!(f, "drop {triple}"),
            Self::RewordTriple(triple, parts) => write!(f, "reword {triple} {}", parts.join(" | ")),
            Self::Pin(node) => write!(f, "pin {node}"),
            Self::Cut(a, b) => write!(f, "cut {a} {b}"),
            Self::Link(a, b) => write!(f, "link {a} {b}"),
            Self::Flatten(layer) => write!(f, "flatten {}", layer.name()),
            Self::Pool(sizes) => write!(f, "pool{}", sizes.iter().map(|size| format!(" {size}")).collect::<String>()),
            Self::Answer(phrase, Some(text)) => write!(f, "answer {} {text}", phrase + 1),
            Self::Answer(phrase, None) => write!(f, "answer {}", phrase + 1),
            Self::Force(phrase, label) => write!(f, "force {} {label}", phrase + 1),
        }
    }
}

impl FromStr for TripleId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (sentence, triple) = text.split_once('.').ok_or(format!("{text:?} is not a triple, such as 2.1"))?;
        Ok(Self { sentence: index(sentence)?, triple: index(triple)? })
    }
}

impl FromStr for NodeId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let triples = text.split('+').map(str::parse).collect::<Result<Vec<_>, _>>()?;
        Self::of(&triples).ok_or(format!("{text:?} is too long: a chain has {MAX_CHAIN} triples at most"))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

fn index(number: &str) -> Result<usize, String> {
    let from_one = number.trim().parse::<u32>().ok().and_then(|number| number.checked_sub(1));
    from_one.map(|index| index as usize).ok_or(format!("{number:?} is not a number from 1 up"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_read_back_as_written() {
        let commands = "drop 2;read 7;add Paris | It is big.;add It is big.;reword 2 It is small.;drop 2.1;\
            reword 2.1 A | is | B;pin 2.1+3.2+1.1+4.1;cut 2.1 3.2;link 2.1+1.1 3.2;flatten fission;\
            pool 10 5 3;answer 2 in May;answer 2;force 1 NOT ENOUGH INFO";
        for command in commands.split(';') {
            assert_eq!(command.parse::<Edit>().unwrap().to_string(), command);
        }
        assert_eq!("DROP  2.1 ".parse(), Ok(Edit::DropTriple(TripleId { sentence: 1, triple: 0 })));
    }

    #[test]
    fn broken_commands_name_their_fault() {
        let cases = [
            ("drop 0", "from 1 up"),
            ("drop 1 2", "from 1 up"),
            ("reword 2.1 A | B", "SUBJECT | RELATION | OBJECT"),
            ("add Paris |", "lacks its text"),
            ("pool", "1 to 8 rounds"),
            ("force 1 maybe", "not a label"),
            ("pin 1.1+2.1+3.1+4.1+5.1", "4 triples at most"),
            ("flatten votes", "fission, aggregation or pooling"),
            ("zap 1", "not an edit"),
        ];
        for (command, fault) in cases {
            assert!(command.parse::<Edit>().unwrap_err().contains(fault), "{command}");
        }
    }
}

//! What `node_link_data` and `adjacency_data` of networkx give, as JSON.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::lines::Text;
use super::named::NamedGraph;
use crate::base::error::{Error, Result, invalid};
use crate::formats::boards::BoardFile;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    directed: bool,
    #[serde(borrow)]
    nodes: Vec<JsonNode<'a>>,
    #[serde(borrow, alias = "links")]
    edges: Option<Vec<JsonEdge<'a>>>,
    #[serde(borrow)]
    adjacency: Option<Vec<Vec<JsonNode<'a>>>>,
}

#[derive(Deserialize)]
struct JsonNode<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
}

#[derive(Deserialize)]
struct JsonEdge<'a> {
    #[serde(borrow)]
    source: &'a RawValue,
    #[serde(borrow)]
    target: &'a RawValue,
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let start = text.statements().next();
    let json = without_non_numbers(text.whole);
    let document: Document = serde_json::from_str(&json).map_err(|error| {
        let problem = format!("does not begin the JSON of networkx's node_link_data ({error})");
        start.map_or_else(
            || Error::Invalid("the file is empty".to_owned()),
            |line| line.doubt(problem),
        )
    })?;
    let mut graph = NamedGraph::default();
    for node in &document.nodes {
        graph.declare(&name(node.id)?)?;
    }
    match (document.edges, document.adjacency) {
        (Some(edges), None) => {
            for JsonEdge { source, target } in edges {
                graph
                    .edges
                    .push((graph.declared(&name(source)?)?, graph.declared(&name(target)?)?));
            }
        }
        (None, Some(lists)) if lists.len() == document.nodes.len() => {
            for (vertex, list) in (0..).zip(lists) {
                for node in list {
                    graph.edges.push((vertex, graph.declared(&name(node.id)?)?));
                }
            }
        }
        _ => invalid!("the JSON needs either 'edges', 'links', or an 'adjacency' for each node"),
    }
    if document.directed {
        text.check_both_ways(&graph.edges, &[], |vertex| graph.name(vertex))?;
    }
    graph.finish("networkx's JSON")
}

/// Python writes `NaN` and `Infinity` for attributes, though JSON has no such numbers.
fn without_non_numbers(json: &str) -> Cow<'_, str> {
    if !(json.contains("NaN") || json.contains("Infinity")) {
        return json.into();
    }
    let mut sound = String::with_capacity(json.len());
    let mut is_in_string = false;
    for part in json.split_inclusive('"') {
        if is_in_string {
            sound += part;
        } else {
            sound += &part
                .replace("NaN", "null")
                .replace("-Infinity", "null")
                .replace("Infinity", "null");
        }
        let backslashes = part.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        is_in_string ^= backslashes % 2 == 0;
    }
    sound.into()
}

/// The name that Python would print. A tuple has become a list in JSON.
fn name(id: &RawValue) -> Result<String> {
    let value =
        serde_json::from_str(id.get()).map_err(|error| Error::Invalid(error.to_string()))?;
    Ok(match value {
        Value::String(text) => text,
        Value::Array(parts) => {
            format!("({})", Vec::from_iter(parts.iter().map(Value::to_string)).join(", "))
                .replace('"', "'")
        }
        _ => id.get().to_owned(),
    })
}

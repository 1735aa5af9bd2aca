//! GraphML, with one graph of plain nodes and edges. No entity is ever fetched or expanded.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::lines::Text;
use super::named::NamedGraph;
use crate::base::error::{Error, Result, invalid, quoted};
use crate::base::text::number;
use crate::formats::boards::BoardFile;

pub(super) fn is_xml(line: &str) -> bool {
    ["<?xml", "<!", "<graphml"].iter().any(|start| line.starts_with(start))
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    // An edge may come before its nodes.
    let mut graph = NamedGraph::default();
    let mut is_directed = None;
    let mut declared = [None; 2];
    for_each_element(text, |name, element| {
        match name {
            "graph" if is_directed.is_some() => invalid!("a second or nested graph is not read"),
            "graph" => {
                is_directed =
                    Some(attribute(element, "edgedefault")?.is_some_and(|kind| kind == "directed"));
                declared = [attribute(element, "parse.nodes")?, attribute(element, "parse.edges")?]
                    .map(|count| number(&count?));
            }
            "hyperedge" | "locator" => invalid!("a {name} is not read"),
            "node" => _ = graph.declare(&required(element, "id")?)?,
            _ => {}
        }
        Ok(())
    })?;
    let mut arcs = Vec::new();
    for_each_element(text, |name, element| {
        if name == "edge" {
            let own = attribute(element, "directed")?.map(|value| value == "true" || value == "1");
            let end = |name| graph.declared(&required(element, name)?);
            let edge = (end("source")?, end("target")?);
            if own.or(is_directed) == Some(true) {
                arcs.push(edge);
            } else {
                graph.edges.push(edge);
            }
        }
        Ok(())
    })?;
    text.check_both_ways(&arcs, &graph.edges, |vertex| graph.name(vertex))?;
    graph.edges.extend(arcs);
    let found = [(graph.names.len(), "nodes"), (graph.edges.len(), "edges")];
    for (declared, (found, noun)) in declared.into_iter().zip(found) {
        if let Some(declared) = declared.filter(|&declared| declared != found) {
            invalid!("the graph declares {declared} {noun}, but has {found}");
        }
    }
    graph.finish("GraphML")
}

/// Goes through the elements, but for those in which other programs keep their own.
fn for_each_element(
    text: Text,
    mut visit: impl FnMut(&str, &BytesStart) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader::from_str(text.whole);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    let mut own_prefix = None;
    let prefix =
        |element: &BytesStart| element.name().prefix().map(|it| it.into_inner().to_owned());
    loop {
        let event = reader.read_event();
        let position = reader.buffer_position() as usize;
        let error = |problem: &dyn std::fmt::Display| text.error_at(position, problem);
        match event.map_err(|problem| error(&problem))? {
            Event::Start(element) => match element.local_name().into_inner() {
                root if depth == 0 && root != "graphml" => {
                    return Err(error(&format_args!("this XML is {}, not GraphML", quoted(root))));
                }
                name if ["data", "key", "desc"].contains(&name)
                    || (depth > 0 && prefix(&element) != own_prefix) =>
                {
                    _ = reader.read_to_end(element.name()).map_err(|problem| error(&problem))?
                }
                name => {
                    own_prefix = prefix(&element);
                    depth += 1;
                    visit(name, &element).map_err(|problem| error(&problem))?;
                }
            },
            Event::End(_) => depth -= 1,
            Event::Eof if depth > 0 => return Err(error(&"the GraphML is cut off")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    let value = || -> std::result::Result<_, quick_xml::Error> {
        let Some(attribute) = element.try_get_attribute(name)? else { return Ok(None) };
        Ok(Some(attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned()))
    };
    value().map_err(|error| Error::Invalid(error.to_string()))
}

fn required(element: &BytesStart, name: &str) -> Result<String> {
    attribute(element, name)?.ok_or_else(|| Error::Invalid(format!("a node or edge has no {name}")))
}

//! Reads a model's answers: JSON objects with `id` and `answer`, one on each line or all in one list.

use std::io::Read;

use serde_json::Value;

use crate::base::error::{Result, invalid};
use crate::formats::files::Input;

/// The text that an answer in JSON gives. Of a conversation, that is the last thing that the assistant says.
/// Any other list, such as one of squares, is read as it is written.
pub fn text_of_answer(answer: &Value) -> String {
    let is_assistants =
        |message: &&Value| message.get("role").is_none_or(|role| role == "assistant");
    match answer {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts)
            if parts
                .iter()
                .all(|part| part.get("type").is_some() && part.get("role").is_none()) =>
        {
            parts.iter().filter_map(|part| part.get("text")?.as_str()).collect()
        }
        Value::Array(messages) if messages.iter().all(Value::is_object) => {
            messages.iter().rfind(is_assistants).map_or(String::new(), text_of_answer)
        }
        Value::Object(message)
            if message.contains_key("role") || message.contains_key("content") =>
        {
            message.get("content").map_or(String::new(), text_of_answer)
        }
        other => other.to_string(),
    }
}

/// An error of JSON without its place.
pub(super) fn cause_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

/// Each id with its answer, in the order of the file.
pub(crate) fn read_answers(input: Input) -> Result<Vec<(String, String)>> {
    let name = input.name().to_owned();
    let mut text = String::new();
    input.text_stream()?.read_to_string(&mut text)?;
    let mut answers = Vec::new();
    for value in serde_json::Deserializer::from_str(&text).into_iter() {
        let objects = match value {
            Ok(Value::Array(objects)) => objects,
            Ok(object) => vec![object],
            Err(error) => invalid!(
                "{name} is not JSON Lines with \"id\" and \"answer\": line {}: {}",
                error.line(),
                cause_of(&error)
            ),
        };
        for object in objects {
            let field = |wanted: &str| {
                object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted))
            };
            let (Some((_, id)), Some((_, answer))) = (field("id"), field("answer")) else {
                invalid!("{name}: record {} needs both \"id\" and \"answer\"", answers.len() + 1);
            };
            answers.push((
                id.as_str().map_or_else(|| id.to_string(), str::to_owned),
                text_of_answer(answer),
            ));
        }
    }
    Ok(answers)
}

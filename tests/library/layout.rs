//! The folders of `src` are the design: each imports only those before it.

use std::path::{Path, PathBuf};

const FOLDERS: [&str; 8] = ["base", "model", "run", "engines", "jobs", "formats", "tasks", "cli"];
const JOBS: [&str; 12] = [
    "find",
    "best",
    "count",
    "sample",
    "list",
    "solve",
    "puzzle",
    "prefixes",
    "completion",
    "dataset",
    "shown",
    "benchmark",
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The path of a file's module, such as `jobs`, `count`, `plan`.
fn module_of(file: &Path) -> Vec<String> {
    let relative = file.strip_prefix(source()).unwrap().with_extension("");
    let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

/// The paths from the crate's root that some code names, without its comments and its tests. One that goes on in
/// braces ends with an empty name.
fn paths_in(code: &str, module: &[String]) -> Vec<Vec<String>> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().map(|line| line.split("//").next().unwrap());
    let words = lines.flat_map(|line| {
        line.split(|letter: char| !(letter.is_alphanumeric() || "_:".contains(letter)))
    });
    let mut paths = Vec::new();
    for word in words {
        let names = Vec::from_iter(word.split("::").map(str::to_owned));
        let supers = names.iter().take_while(|name| *name == "super").count();
        if names.len() > 1 && names[0] == "crate" {
            paths.push(names[1..].to_vec());
        } else if names.len() > 1 && supers > 0 {
            paths.push([&module[..module.len() - supers], &names[supers..]].concat());
        }
    }
    paths
}

/// Why a module may not name a path, if it may not.
fn objection(module: &[String], path: &[String]) -> Option<&'static str> {
    let place = |names: &[&str], name: &String| names.iter().position(|known| known == name);
    let Some(folder) = place(&FOLDERS, &path[0]) else {
        return Some("name the folder that it comes from");
    };
    if Some(folder) > place(&FOLDERS, &module[0]) {
        return Some("that folder comes later");
    }
    let ([own_folder, own, ..], [other_folder, other, ..]) = (module, path) else { return None };
    match &**own_folder {
        _ if own_folder != other_folder || own == other => None,
        "engines" => Some("no engine imports another"),
        "jobs" if place(&JOBS, other).is_none() || place(&JOBS, other) > place(&JOBS, own) => {
            Some("that job comes later")
        }
        _ => None,
    }
}

fn faults(module: &[String], code: &str) -> Vec<String> {
    let fault = |path: Vec<String>| {
        let objection = objection(module, &path)?;
        Some(format!("{} names {}: {objection}", module.join("::"), path.join("::")))
    };
    paths_in(code, module).into_iter().filter_map(fault).collect()
}

#[test]
fn src_has_only_the_eight_folders() {
    let mut found =
        Vec::from_iter(source().read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
    let mut expected = [&FOLDERS[..], &["lib.rs", "main.rs"]].concat();
    found.sort();
    expected.sort_unstable();
    assert_eq!(found, expected);
}

#[test]
fn each_folder_imports_only_those_before_it() {
    let files = FOLDERS.iter().flat_map(|folder| files_in(&source().join(folder)));
    let code = files.filter(|file| !file.ends_with("tests.rs"));
    let faults = Vec::from_iter(
        code.flat_map(|file| faults(&module_of(&file), &std::fs::read_to_string(&file).unwrap())),
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_against_the_order_is_noticed() {
    for (module, code) in [
        ("model::query", "use crate::run::Job;"),
        ("model::query", "use crate::{Board, Run};"),
        ("engines::magic::tree", "use crate::engines::search::Sink;"),
        ("engines::magic::tree", "let plan = super::super::search::plan();"),
        ("jobs::count", "use crate::jobs::{find, solve};"),
        ("jobs::count::plan", "use crate::jobs::solve::Solver;"),
    ] {
        let module = Vec::from_iter(module.split("::").map(str::to_owned));
        assert_eq!(faults(&module, code).len(), 1, "{code}");
    }
}

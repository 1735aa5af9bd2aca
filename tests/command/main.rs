//! Tests of the real binary, through files and pipes.

mod bench;
mod board_files;
mod checkpoints;
mod converting;
mod counting;
mod file_safety;
mod fuzz;
mod graph_files;
mod graph_streams;
mod graphs;
mod halves;
mod layers;
mod limits;
mod long_boards;
mod manual;
mod measures;
mod messages;
mod outputs;
mod portable;
mod release;
mod scoring;
mod shards;
mod shell;
mod solving;
mod stored_formats;
mod verifying;

//! Tests of the real binary, through files and pipes.

mod bench;
mod board_files;
mod checkpoints;
mod counting;
mod manual;
mod outputs;
mod shards;
mod shell;
mod solving;
mod stored_formats;
mod verifying;

//! The `ktour` command.

fn main() {
    ktour::run_command(std::env::args_os())
}

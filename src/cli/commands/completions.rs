//! `ktour completions`

use anyhow::Result;
use clap::ValueEnum;
use clap_complete::Shell;
use clap_mangen::Man;
use ktour::Output;

const EXAMPLES: &str = "\
Examples:
  ktour completions bash > ~/.local/share/bash-completion/completions/ktour
  ktour completions fish > ~/.config/fish/completions/ktour.fish
  ktour completions man | man -l -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A shell, or man for the manual page
    #[arg(value_name = "SHELL|man", value_parser = ["bash", "elvish", "fish", "powershell", "zsh", "man"])]
    target: String,
}

impl Args {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        // The generators panic on a write error, so they get a buffer.
        let mut text = Vec::new();
        match Shell::from_str(&self.target, false) {
            Ok(shell) => clap_complete::generate(shell, &mut command, "ktour", &mut text),
            Err(_) => write_manual(command, &mut text)?,
        }
        Ok(Output::stdout().commit_with(text)?)
    }
}

/// One page, with a section for each command.
fn write_manual(command: clap::Command, text: &mut Vec<u8>) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(text)?;
    page.render_name_section(text)?;
    page.render_synopsis_section(text)?;
    let commands = command
        .get_subcommands()
        .map(|subcommand| (subcommand.get_name().to_uppercase(), subcommand));
    for (title, command) in [("DESCRIPTION".to_owned(), &command)].into_iter().chain(commands) {
        let help = command.clone().term_width(72).render_long_help().to_string();
        let lines = help
            .lines()
            .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")));
        text.extend(format!(".SH {title}\n.nf\n{}.fi\n", lines.collect::<String>()).bytes());
    }
    Ok(page.render_version_section(text)?)
}

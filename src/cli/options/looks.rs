//! The flags that say what a picture of tours shows.

use ktour::{Picture, Query, Style};

use super::choice;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct Looks {
    /// What to show of a tour [default: both, but lines where the squares are small]
    #[arg(long, value_parser = choice::<Style>())]
    style: Option<Style>,
    /// Label the files and ranks
    #[arg(long)]
    coordinates: bool,
    /// Play the tour move by move in a browser. Other viewers show it whole
    #[arg(long)]
    animate: bool,
}

impl Looks {
    pub fn needs_tours(&self) -> bool {
        self.style.is_some() || self.animate
    }

    pub fn needs_picture(&self) -> bool {
        self.needs_tours() || self.coordinates
    }

    pub fn picture<'a>(&self, query: &'a Query) -> Picture<'a> {
        let picture = self.style.into_iter().fold(Picture::new(query), Picture::style);
        let picture = if self.coordinates { picture.coordinates() } else { picture };
        if self.animate { picture.animate() } else { picture }
    }
}

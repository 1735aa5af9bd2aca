//! How messages name the settings of a job, so that each front end can spell them in its own way.

const NAMES: &str = "allow_repeats any_start base by checkpoint closed distinct empty engine fewest \
    forbid graph_format hole layout limit memory method most notation one_per_line opening order \
    other_order output require scratch shard start symmetry threads undirected unique via \
    waypoints wrap grade symmetric_clues seed explain magic end paths open ignore_direction graph piece \
    split_depth checkpoint_interval whole_sweep format solutions coordinates without savings workers speed task given impossible split";

/// A setting that an error, a warning or an objection speaks of.
///
/// The library writes one between backticks, as `` `closed` `` or `` `engine=search` ``.
///
/// ```
/// let error = ktour::Query::new("6x6".parse()?).with_any_start().unwrap_err();
/// let loud = ktour::Setting::respell(&error.to_string(), |setting| setting.name.to_uppercase());
/// assert!(loud.starts_with("ANY_START goes with CLOSED"));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting<'a> {
    /// In lower case, with underscores.
    pub name: &'a str,
    /// The value, if the message is about one.
    pub value: Option<&'a str>,
}

impl Setting<'_> {
    /// The message, with each setting in it as `spell` writes it.
    pub fn respell(message: &str, spell: impl Fn(Setting) -> String) -> String {
        let mut respelled = String::new();
        let mut rest = message;
        while let Some((before, after)) = rest.split_once('`') {
            let (marked, beyond) = after.split_once('`').unwrap_or_default();
            let (name, value) =
                marked.split_once('=').map_or((marked, None), |(a, b)| (a, Some(b)));
            let is_setting = NAMES.split(' ').any(|known| known == name);
            respelled += before;
            respelled += &if is_setting { spell(Setting { name, value }) } else { "`".to_owned() };
            rest = if is_setting { beyond } else { after };
        }
        respelled + rest
    }
}

//! What a benchmark says about where it ran.

use bytesize::ByteSize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

pub struct Machine {
    /// The user's name for it.
    pub label: Option<String>,
    pub cpu: String,
    /// Those that the process may use.
    pub cores: usize,
    pub memory: ByteSize,
    pub version: &'static str,
    pub build: String,
}

impl Machine {
    pub fn this_one(label: Option<String>) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted).ok();
        let cpu =
            system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().trim());
        let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
        let extensions = if crate::base::cpu::has_extensions() { " with AVX2" } else { "" };
        Self {
            label,
            cpu: cpu.filter(|brand| !brand.is_empty()).unwrap_or("unknown CPU").to_owned(),
            cores: ktour::Run::new().thread_count(),
            memory: ByteSize(system.as_ref().map_or(0, System::total_memory)),
            version: env!("CARGO_PKG_VERSION"),
            build: format!(
                "{profile}, {}-{}{extensions}",
                std::env::consts::ARCH,
                std::env::consts::OS
            ),
        }
    }
}

//! What a benchmark says about where and when it ran.

use std::fmt;
use std::time::SystemTime;

use bytesize::ByteSize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use super::cores;
use super::record::{FORMAT_VERSION, Record};
use crate::base::lanes::Instructions;
use crate::base::system;
use crate::cli::console::counted;

pub struct Machine {
    /// The user's name for it.
    pub label: Option<String>,
    pub cpu: String,
    /// Those that the process may use, by its affinity and its quota.
    pub cores: usize,
    pub logical_cores: usize,
    pub memory: ByteSize,
    pub version: &'static str,
    pub build: String,
    /// The fields that only a saved result has.
    circumstances: Record,
}

impl Machine {
    pub fn this_one(label: Option<String>) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted).ok();
        let cpus = system.as_ref().map_or(&[][..], System::cpus);
        let cpu = cpus.first().map(|cpu| cpu.brand().trim());
        let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
        let vectors = Instructions::best().name();
        let affinity = cores::allowed();
        let circumstances = Record::default()
            .with("format_version", FORMAT_VERSION)
            .with("date", humantime::format_rfc3339_seconds(SystemTime::now()).to_string())
            .with("system", System::long_os_version().ok())
            .with("kernel", System::kernel_version().ok())
            .with("compiler", env!("KTOUR_COMPILER"))
            .with("vector_instructions", vectors)
            .with("physical_cores", System::physical_core_count().ok())
            .with("logical_cores", cpus.len())
            .with("affinity", affinity.as_deref().map(cores::in_ranges))
            .with("cpu_quota", system::cpu_quota())
            .with("governor", affinity.and_then(|cores| governor(*cores.first()?)));
        Self {
            label,
            cpu: cpu.filter(|brand| !brand.is_empty()).unwrap_or("unknown CPU").to_owned(),
            cores: ktour::Run::new().thread_count(),
            logical_cores: cpus.len(),
            memory: ByteSize(system.as_ref().map_or(0, System::total_memory)),
            version: env!("CARGO_PKG_VERSION"),
            build: format!(
                "{profile}, {}-{} with {vectors}",
                std::env::consts::ARCH,
                std::env::consts::OS
            ),
            circumstances,
        }
    }

    pub fn name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.cpu)
    }

    /// The fields that results had from the first.
    pub fn outline(&self) -> Record {
        let record = Record::default()
            .with("cpu", &*self.cpu)
            .with("cores", self.cores)
            .with("memory_bytes", self.memory.0)
            .with("version", self.version)
            .with("build", &*self.build);
        self.label.iter().fold(record, |record, label| record.with("label", &**label))
    }

    pub fn circumstances(&self) -> Record {
        self.circumstances.clone()
    }

    pub fn record(&self) -> Record {
        self.outline().and(self.circumstances())
    }
}

/// The policy by which Linux sets a core's clock.
fn governor(core: usize) -> Option<String> {
    let path = format!("/sys/devices/system/cpu/cpu{core}/cpufreq/scaling_governor");
    Some(std::fs::read_to_string(path).ok()?.trim().to_owned())
}

/// The two lines above a table.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label {
            write!(f, "{label}: ")?;
        }
        write!(f, "{}, {}", self.cpu, counted(self.cores, "core"))?;
        if self.cores < self.logical_cores {
            write!(f, " of {}", self.logical_cores)?;
        }
        writeln!(f, ", {} of memory\nktour {} ({})", self.memory, self.version, self.build)
    }
}

//! Opening an adapter, and turning its failures into errors.

use super::kernel::Pipeline;
use crate::model::{Error, Result};
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// No submission is meant to last a second, so this long a wait is a hung device.
const PATIENCE: Duration = Duration::from_secs(120);

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu(Arc<Device>);

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    #[cfg(feature = "window")]
    pub adapter: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
    /// For tests: shaders keep wgpu's bounds checks and loop guards.
    pub checked: bool,
    /// The storage buffers that one shader may have, apart from blocks that stand in for uniforms.
    pub(super) storage_bindings: usize,
    /// The first failure that no call was waiting for. The device is of no use after it.
    failure: Arc<OnceLock<String>>,
    pipelines: Mutex<HashMap<String, Pipeline>>,
    checked_shaders: Mutex<HashMap<String, String>>,
    turn: Mutex<()>,
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.0
    }
}

pub fn instance() -> wgpu::Instance {
    instance_with(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

pub fn instance_with(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Windows swaps video memory rather than refuse it, and a run that is too large would crawl.
    descriptor.memory_budget_thresholds.for_resource_creation = cfg!(windows).then_some(97);
    wgpu::Instance::new(descriptor)
}

/// The strongest first.
fn usable_adapters(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Vec<wgpu::Adapter>> {
    let mut adapters = crate::platform::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        let abilities = adapter.get_downlevel_capabilities().flags;
        abilities.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
    });
    adapters.sort_by_key(|adapter| rank(&adapter.get_info()));
    let advice = "no graphics adapter with compute shaders was found; install a Vulkan, Metal or DirectX 12 driver";
    if adapters.is_empty() { Err(Error::NoAdapter(advice.to_owned())) } else { Ok(adapters) }
}

#[cfg(command_line)]
pub fn adapter_names() -> Result<Vec<String>> {
    Ok(usable_adapters(&instance(), None)?.iter().map(|adapter| describe(&adapter.get_info())).collect())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// The strongest adapter, or the strongest whose name contains `name`.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let adapter = Self::choose(&instance(), name, None)?;
        Self::on(adapter.clone(), adapter.limits(), false)
    }

    /// As [`Self::open`], but the cards that are like the strongest are taken in turn, for the ranks on one machine.
    pub fn open_in_turn(name: Option<&str>, turn: usize) -> Result<Self> {
        let instance = instance();
        let wanted = name.unwrap_or_default().to_lowercase();
        let strongest = Self::choose(&instance, name, None)?.get_info();
        let mut cards = usable_adapters(&instance, None)?;
        // One card is listed once for each of its back ends.
        cards.retain(|card| {
            let info = card.get_info();
            (info.backend, info.device_type) == (strongest.backend, strongest.device_type)
                && describe(&info).to_lowercase().contains(&wanted)
        });
        let card =
            cards.get(turn % cards.len().max(1)).ok_or_else(|| Error::NoAdapter("the adapter has gone".to_owned()))?;
        Self::on(card.clone(), card.limits(), false)
    }

    pub fn choose(
        instance: &wgpu::Instance,
        name: Option<&str>,
        surface: Option<&wgpu::Surface>,
    ) -> Result<wgpu::Adapter> {
        let mut adapters = usable_adapters(instance, surface)?;
        let names: Vec<String> = adapters.iter().map(|adapter| describe(&adapter.get_info())).collect();
        let wanted = name.unwrap_or_default().to_lowercase();
        match names.iter().position(|name| name.to_lowercase().contains(&wanted)) {
            Some(index) => Ok(adapters.swap_remove(index)),
            None => Err(Error::input(
                "`adapter`",
                format!("no adapter is called {wanted:?}; there are: {}", names.join("; ")),
            )),
        }
    }

    /// A `checked` device has no optional features.
    pub fn on(adapter: wgpu::Adapter, limits: wgpu::Limits, checked: bool) -> Result<Self> {
        let optional = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP | wgpu::Features::SUBGROUP_BARRIER;
        let features = if checked { wgpu::Features::empty() } else { adapter.features() & optional };
        Self::with_features(adapter, limits, features, checked)
    }

    pub fn with_features(
        adapter: wgpu::Adapter,
        limits: wgpu::Limits,
        features: wgpu::Features,
        checked: bool,
    ) -> Result<Self> {
        let storage_bindings = limits.max_storage_buffers_per_shader_stage as usize;
        let mut limits = limits;
        if mishandles_uniforms(&adapter.get_info()) {
            limits.max_storage_buffers_per_shader_stage = adapter.limits().max_storage_buffers_per_shader_stage;
        }
        let (device, queue) = crate::platform::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|cause| Error::Device(cause.to_string()))?;

        let failure: Arc<OnceLock<String>> = Arc::default();
        let on_error = failure.clone();
        let on_loss = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| error.to_string());
        }));
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| format!("the device was lost. {cause}"));
        });
        Ok(Self(Arc::new(Device {
            device,
            queue,
            info: crate::platform::adapter_info(&adapter),
            #[cfg(feature = "window")]
            adapter,
            checked,
            failure,
            storage_bindings,
            pipelines: Mutex::default(),
            checked_shaders: Mutex::default(),
            turn: Mutex::default(),
        })))
    }

    /// The adapter, its API and its driver, as queried.
    pub fn name(&self) -> String {
        describe(&self.info)
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether buffers come out of the host's memory.
    pub fn shares_memory(&self) -> bool {
        self.info.device_type != wgpu::DeviceType::DiscreteGpu
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    /// The fewest lanes that a subgroup may have, or zero if there are none.
    pub fn least_subgroup(&self) -> usize {
        if self.has_subgroups() { self.info.subgroup_min_size as usize } else { 0 }
    }

    /// Whether each `lanes` of a workgroup are sure to be one subgroup, with a barrier of its own.
    pub fn can_part_into_subgroups(&self, lanes: usize) -> bool {
        let has_barrier = self.device.features().contains(wgpu::Features::SUBGROUP_BARRIER);
        has_barrier && self.least_subgroup() == lanes && self.info.subgroup_max_size as usize == lanes
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Device(cause.clone())))
    }

    /// Runs `allocate`, and turns a lack of memory into an error that leaves the device usable.
    /// An API that answers later, as a browser does, reports it through [`Self::check`] when the memory is used.
    pub fn allocating<T>(&self, allocate: impl FnOnce() -> T) -> Result<T> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate();
        match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Some(_)) => Err(Error::DeviceFull),
            _ => self.check().map(|()| allocated),
        }
    }

    /// Runs the callbacks of finished work, without waiting for any.
    pub fn poll(&self) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::Poll);
        self.check()?;
        polled.map(drop).map_err(|cause| Error::Device(cause.to_string()))
    }

    /// Keeps other threads from submitting, as configuring a surface requires.
    pub fn exclusive(&self) -> MutexGuard<'_, ()> {
        lock(&self.turn)
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> wgpu::SubmissionIndex {
        let commands = encoder.finish();
        let _turn = self.exclusive();
        self.queue.submit([commands])
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let waited = crate::platform::wait_for(&self.device, &self.queue, submission, PATIENCE);
        self.check()?;
        waited.map_err(|cause| Error::Device(cause.to_string()))
    }

    /// Sends off what has been written, and frees what is done with, without waiting.
    pub fn flush(&self) -> Result<()> {
        self.submit(self.encoder());
        self.poll()
    }

    /// Waits for everything queued so far.
    pub fn finish(&self) -> Result<()> {
        self.wait(self.submit(self.encoder()))
    }

    /// The source of every shader that a checked device has compiled, with its name.
    #[cfg(test)]
    pub fn checked_shaders(&self) -> HashMap<String, String> {
        lock(&self.checked_shaders).clone()
    }

    /// The name and source of every kernel that has been compiled.
    #[cfg(command_line)]
    pub fn compiled_shaders(&self) -> Vec<(&'static str, String)> {
        let mut shaders: Vec<_> =
            self.pipelines().iter().map(|(source, pipeline)| (pipeline.name, source.clone())).collect();
        shaders.sort();
        shaders
    }

    pub(super) fn note_shader(&self, source: &str, name: &str) {
        if self.checked {
            lock(&self.checked_shaders).insert(source.to_owned(), name.to_owned());
        }
    }

    pub(super) fn pipelines(&self) -> MutexGuard<'_, HashMap<String, Pipeline>> {
        lock(&self.pipelines)
    }
}

fn rank(info: &wgpu::AdapterInfo) -> (u8, bool, bool) {
    let strength = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    };
    // Without `dxcompiler.dll`, Direct3D 12 compiles with FXC, which is slow and has no subgroup operations.
    (strength, info.backend == wgpu::Backend::Gl, info.backend == wgpu::Backend::Dx12)
}

fn describe(info: &wgpu::AdapterInfo) -> String {
    let driver = format!("{} {}", info.driver, info.driver_info);
    let parts = [&info.name, &format!("{:?}", info.backend), driver.trim()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<&str>>().join(", ")
}

/// Lavapipe in Mesa 22 crashes as it folds uniforms into a shader that branches on many of them.
pub(super) fn mishandles_uniforms(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == wgpu::DeviceType::Cpu && info.driver_info.contains("Mesa 22")
}

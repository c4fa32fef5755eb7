//! Prints the registers, spills and occupancy that AMD's compiler gives each kernel, with no AMD card.
//! `docs/performance.md` has the commands. It needs Mesa's RADV driver, which compiles for the card in `RADV_FORCE_FAMILY`.

use ash::khr::pipeline_executable_properties as properties;
use ash::vk;
use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHOWN: [&str; 5] = ["VGPRs", "Spilled VGPRs", "Spilled SGPRs", "LDS size", "Subgroups per SIMD"];

/// The SPIR-V of a kernel, and the bindings of its two groups.
fn translate(source: &str) -> Result<(Vec<u32>, [Vec<vk::DescriptorSetLayoutBinding<'static>>; 2])> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all()).validate(&module)?;
    // As a release build compiles it.
    let options = naga::back::spv::Options {
        lang_version: (1, 3),
        fake_missing_bindings: true,
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: naga::back::spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let mut groups = [Vec::new(), Vec::new()];
    for (_, variable) in module.global_variables.iter() {
        let Some(place) = &variable.binding else { continue };
        let kind = match variable.space {
            naga::AddressSpace::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            _ => vk::DescriptorType::STORAGE_BUFFER,
        };
        let binding = vk::DescriptorSetLayoutBinding::default().binding(place.binding).descriptor_type(kind);
        groups[place.group as usize].push(binding.descriptor_count(1).stage_flags(vk::ShaderStageFlags::COMPUTE));
    }
    Ok((naga::back::spv::write_vec(&module, &info, &options, None)?, groups))
}

fn statistics(instance: &ash::Instance, device: &ash::Device, source: &str) -> Result<[u64; SHOWN.len()]> {
    let (words, groups) = translate(source)?;
    // SAFETY: each handle comes from `device` and lives until the process ends, and the SPIR-V has been validated.
    unsafe {
        let layout_of = |group: &Vec<_>| {
            device.create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(group), None)
        };
        let sets = [layout_of(&groups[0])?, layout_of(&groups[1])?];
        let layout =
            device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        let described = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout).flags(flags);
        let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[described], None);
        let pipeline = made.map_err(|(_, cause)| cause)?[0];
        let (extension, executable) =
            (properties::Device::new(instance, device), vk::PipelineExecutableInfoKHR::default().pipeline(pipeline));
        let found = extension.get_pipeline_executable_statistics(&executable)?;
        let is_named = |own: &vk::PipelineExecutableStatisticKHR, name: &str| {
            own.name_as_c_str().is_ok_and(|own| own.to_bytes() == name.as_bytes())
        };
        Ok(SHOWN.map(|name| found.iter().find(|own| is_named(own, name)).map_or(0, |own| own.value.u64)))
    }
}

fn main() -> Result<()> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let mut wanted =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let (extensions, queue) =
        ([properties::NAME.as_ptr()], [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])]);
    let described = vk::DeviceCreateInfo::default().queue_create_infos(&queue).enabled_extension_names(&extensions);
    // SAFETY: the library stays loaded for as long as the instance and the device are used.
    let library = unsafe { ash::Entry::load()? };
    let (instance, device) = unsafe {
        let instance =
            library.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let card = *instance.enumerate_physical_devices()?.first().ok_or("no device; set RADV_FORCE_FAMILY")?;
        let device = instance.create_device(card, &described.push_next(&mut wanted), None)?;
        (instance, device)
    };
    println!("{}  kernel", SHOWN.join("  "));
    for path in std::env::args().skip(1) {
        let found = statistics(&instance, &device, &std::fs::read_to_string(&path)?)?;
        let cells = found.iter().zip(SHOWN).map(|(value, title)| format!("{value:>0$}  ", title.len()));
        println!("{}{path}", cells.collect::<String>());
    }
    Ok(())
}

//! Declares, compiles and records one workload with Cairn's frame graph and with vk-graph, on the same device.
//!
//! Every frame is submitted and waited for, but only the time up to its submission counts.

mod meter;
mod workload;

use std::error::Error;

use cairn_framegraph::{ash::vk, *};
use meter::{Cost, Meter};
use vk_graph::{
    driver::{
        buffer::BufferInfo, cmd_buf::CommandBufferInfo, device, fence::Fence, image::ImageInfo, sync::AccessType,
    },
    node::{BufferLeaseNode, ImageLeaseNode},
    pool::{Pool, PoolConfig, hash::HashPool},
    submission::{QueueSubmitInfo, RecordSelection},
};
use workload::{Resource, Workload};

type Outcome<T> = std::result::Result<T, Box<dyn Error>>;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

enum Either<B, I> {
    Buffer(B),
    Image(I),
}

type Handles = Vec<Either<BufferHandle, ImageHandle>>;
type Nodes = Vec<Either<BufferLeaseNode, ImageLeaseNode>>;

fn cairn_frame(graph: &mut Graph, workload: &Workload, handles: &mut Handles, recompile: bool) -> Outcome<Cost> {
    let meter = Meter::start();
    if recompile {
        graph.forget_plans();
    }
    let mut frame = graph.begin_frame()?;
    handles.clear();
    for declared in &workload.passes {
        for &resource in &workload.resources[declared.writes.clone()] {
            handles.push(match resource {
                Resource::Buffer(size) => Either::Buffer(frame.buffer("buffer", BufferDesc::bytes(size))),
                Resource::Image(side) => Either::Image(frame.image("image", ImageDesc::d2(FORMAT, side, side))),
            });
        }
        // vk-graph culls nothing here, so neither may Cairn.
        let mut pass = frame.pass("pass").keep();
        for &read in &declared.reads {
            match &handles[read] {
                Either::Buffer(buffer) => _ = pass.read(buffer, Storage(COMPUTE)),
                Either::Image(image) => _ = pass.read(image, Sampled(COMPUTE)),
            }
        }
        for written in &mut handles[declared.writes.clone()] {
            match written {
                Either::Buffer(buffer) => _ = pass.overwrite(buffer, Storage(COMPUTE)),
                Either::Image(image) => _ = pass.overwrite(image, Storage(COMPUTE)),
            }
        }
        pass.record(|_| {});
    }
    let (device, mut cost) = (frame.device().clone(), Cost::default());
    frame.submit_with(|queue, submit| {
        cost = meter.read();
        // SAFETY: no other thread uses the queue.
        unsafe { device.raw().queue_submit2(queue, &[*submit], vk::Fence::null()) }
    })?;
    graph.wait_idle()?;
    Ok(cost)
}

fn peer_frame(device: &device::Device, pool: &mut HashPool, workload: &Workload, nodes: &mut Nodes) -> Outcome<Cost> {
    let mut fence = Fence::create(device, false)?;
    let meter = Meter::start();
    let mut graph = vk_graph::Graph::default();
    nodes.clear();
    for declared in &workload.passes {
        for &resource in &workload.resources[declared.writes.clone()] {
            nodes.push(match resource {
                Resource::Buffer(size) => {
                    let info = BufferInfo::device_mem(size, vk::BufferUsageFlags::STORAGE_BUFFER);
                    Either::Buffer(graph.bind_resource(pool.resource(info)?))
                }
                Resource::Image(side) => {
                    let info = ImageInfo::image_2d(
                        side,
                        side,
                        FORMAT,
                        vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED,
                    );
                    Either::Image(graph.bind_resource(pool.resource(info)?))
                }
            });
        }
        let mut pass = graph.begin_cmd();
        for &read in &declared.reads {
            match nodes[read] {
                Either::Buffer(node) => pass.set_resource_access(node, AccessType::ComputeShaderReadOther),
                Either::Image(node) => {
                    pass.set_resource_access(node, AccessType::ComputeShaderReadSampledImageOrUniformTexelBuffer)
                }
            }
        }
        for written in &nodes[declared.writes.clone()] {
            match *written {
                Either::Buffer(node) => pass.set_resource_access(node, AccessType::ComputeShaderWrite),
                Either::Image(node) => pass.set_resource_access(node, AccessType::ComputeShaderWrite),
            }
        }
        pass.record_cmd_mut(|_| {});
    }
    let commands = pool.resource(CommandBufferInfo::new(0))?;
    commands.begin(&vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT))?;
    let recording = graph.finalize().record(pool, commands, RecordSelection::All)?;
    recording.cmd_buf.end()?;
    let cost = meter.read();
    let mut recorded = recording.finish()?;
    recorded.queue_submit(&mut fence, 0, QueueSubmitInfo::QUEUE_SUBMIT)?;
    fence.wait()?;
    Ok(cost)
}

/// Runs a few frames of a kind, and keeps the costs of those after the first three.
fn sample(costs: &mut Vec<Cost>, mut frame: impl FnMut() -> Outcome<Cost>) -> Outcome<()> {
    let all = (0..8).map(|_| frame()).collect::<Outcome<Vec<_>>>()?;
    costs.extend(&all[3..]);
    Ok(())
}

fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.microseconds.total_cmp(&b.microseconds));
    costs[costs.len() / 2]
}

fn main() -> Outcome<()> {
    let device = device::Device::create(device::DeviceInfo::default())?;
    println!(
        "{}: median microseconds of thread CPU time (heap allocations)",
        device.physical.properties_v1_0.device_name
    );
    println!("| passes | vk-graph, pooled | unchanged | cheaper by | recompiled | cheaper by | memory / peak live |");
    for (passes, rounds) in [(100, 40), (1000, 12), (10_000, 2)] {
        let workload = Workload::new(passes);
        // SAFETY: vk-graph makes a Vulkan 1.3 device with every feature that it has, and all of its queues.
        let mut graph = unsafe {
            let queue = QueueDesc { handle: device.get_device_queue(0, 0), family: 0 };
            Graph::new(GraphDesc::new(&device.physical.instance, device.physical.handle, &device, queue))
        }?;
        let mut pool = HashPool::with_capacity(&device, PoolConfig::with_capacity(workload.resources.len()));
        let (mut handles, mut nodes, mut costs) = (Vec::new(), Vec::new(), [vec![], vec![], vec![]]);
        for _ in 0..rounds {
            sample(&mut costs[0], || peer_frame(&device, &mut pool, &workload, &mut nodes))?;
            sample(&mut costs[1], || cairn_frame(&mut graph, &workload, &mut handles, false))?;
            sample(&mut costs[2], || cairn_frame(&mut graph, &workload, &mut handles, true))?;
        }
        let [peer, unchanged, recompiled] = costs.map(median);
        let show = |cost: Cost| format!("{:.1} ({})", cost.microseconds, cost.allocations);
        let against = |cost: Cost| format!("{} | {:.1}x", show(cost), peer.microseconds / cost.microseconds);
        let plan = graph.last_plan().ok_or("no plan")?.summary;
        let memory = plan.transient_bytes as f64 / plan.peak_live_bytes as f64;
        println!("| {passes} | {} | {} | {} | {memory:.2} |", show(peer), against(unchanged), against(recompiled));
    }
    Ok(())
}

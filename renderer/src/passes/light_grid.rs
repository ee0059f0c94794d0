//! Lists each punctual light in the grid cells that it reaches. Runs when a light changes.

use cairn_framegraph::{Buffer, BufferDesc, BufferHandle, COMPUTE, Frame, Storage};
use cairn_shaders::LIGHT_GRID_COMP;
use cairn_shaders::layout::lighting::{self as layout, LIGHT_SPAN};

use crate::cached::Cached;
use crate::pipelines::rows;
use crate::scene::Lights;
use crate::{Renderer, Result};

/// The links, and the revision of the lights that they list.
pub(crate) type GridCache = Option<Cached<Buffer, u64>>;

pub(crate) struct LightGrid {
    pub layout: layout::LightGrid,
    /// The lights and the links.
    pub buffers: [BufferHandle; 2],
}

/// Returns `None` if no light shines.
pub(crate) fn add<'a>(renderer: &'a Renderer, frame: &mut Frame<'a>, lights: &mut Lights) -> Result<Option<LightGrid>> {
    let (levels, capacity) = (lights.levels(), lights.capacity());
    let cache = &mut lights.grid;
    if levels == 0 {
        lights.table.forget_uploads();
        *cache = None;
        return Ok(None);
    }
    // As many buckets as links, of which a light uses about half.
    let buckets = capacity * LIGHT_SPAN.pow(3);
    let desc = BufferDesc::array::<u32>(2 * buckets as usize);
    cache.take_if(|cache| cache.resource.size() != desc.size);
    let cache = match cache {
        Some(cache) => cache,
        none => none.insert(Cached::new(frame.device().create_buffer("light links", desc)?)),
    };
    let (table, address) = lights.table.upload(frame)?;
    let layout = layout::LightGrid { lights: address.into(), links: cache.resource.address().into(), buckets, levels };
    let mut links = frame.import(&cache.resource);

    if cache.key(frame) != Some(&lights.revision) {
        let pipeline = renderer.pipelines.compute(&LIGHT_GRID_COMP, &[]);
        frame.fill(&mut links, 0);
        let mut pass = frame.pass("light grid");
        pass.read(&table, Storage(COMPUTE));
        pass.modify(&mut links, Storage(COMPUTE));
        pass.record(move |cx| pipeline.dispatch(cx, &layout, rows(capacity)));
        cache.set_key(frame, lights.revision);
    }
    Ok(Some(LightGrid { layout, buffers: [table, links] }))
}

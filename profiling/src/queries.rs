//! A query pool that is filled in order, read whole and reused.

use ash::{prelude::VkResult, vk};
use cairn_framegraph::Device;

/// The queries of one kind in one frame.
pub(crate) struct Queries {
    device: Device,
    /// What each query counts. Timestamps, if nothing.
    counted: vk::QueryPipelineStatisticFlags,
    pool: vk::QueryPool,
    capacity: u32,
    used: u32,
    results: Vec<u64>,
}

impl Queries {
    pub(crate) fn timestamps(device: &Device) -> Self {
        Self::statistics(device, vk::QueryPipelineStatisticFlags::empty())
    }

    pub(crate) fn statistics(device: &Device, counted: vk::QueryPipelineStatisticFlags) -> Self {
        Self { device: device.clone(), counted, pool: vk::QueryPool::null(), capacity: 0, used: 0, results: Vec::new() }
    }

    /// Starts afresh, with room for `count` queries.
    ///
    /// # Safety
    ///
    /// The GPU has finished with the queries so far, and the device has `hostQueryReset` and what the pool counts.
    pub(crate) unsafe fn restart(&mut self, count: u32) -> VkResult<()> {
        let mut stale = std::mem::take(&mut self.used);
        if count > self.capacity {
            let capacity = count.next_power_of_two();
            let kind =
                if self.counted.is_empty() { vk::QueryType::TIMESTAMP } else { vk::QueryType::PIPELINE_STATISTICS };
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(kind)
                .query_count(capacity)
                .pipeline_statistics(self.counted);
            self.release();
            // SAFETY: the caller vouches for the features.
            self.pool = unsafe { self.device.raw().create_query_pool(&info, None) }?;
            (self.capacity, stale) = (capacity, capacity);
        }
        if stale > 0 {
            // SAFETY: the range is within the pool, and the caller vouches for the rest.
            unsafe { self.device.raw().reset_query_pool(self.pool, 0, stale) };
        }
        Ok(())
    }

    /// The pool and the index of its next query, if it has room.
    pub(crate) fn take(&mut self) -> Option<(vk::QueryPool, u32)> {
        (self.used < self.capacity).then(|| {
            self.used += 1;
            (self.pool, self.used - 1)
        })
    }

    pub(crate) fn pool(&self) -> vk::QueryPool {
        self.pool
    }

    pub(crate) fn counted(&self) -> vk::QueryPipelineStatisticFlags {
        self.counted
    }

    fn values_per_query(&self) -> usize {
        self.counted.as_raw().count_ones().max(1) as usize
    }

    /// Fetches the result of every query taken. It fails, and never waits, if one is not ready.
    pub(crate) fn fetch(&mut self) -> VkResult<()> {
        let values = self.values_per_query();
        self.results.resize(self.used as usize * values, 0);
        if self.used == 0 {
            return Ok(());
        }
        let raw = self.device.raw();
        let (size, data) = (size_of_val(&*self.results), self.results.as_mut_ptr().cast());
        let (stride, flags) = ((values * size_of::<u64>()) as u64, vk::QueryResultFlags::TYPE_64);
        // SAFETY: the queries are within the pool, and `results` has room for all their values.
        unsafe {
            (raw.fp_v1_0().get_query_pool_results)(raw.handle(), self.pool, 0, self.used, size, data, stride, flags)
        }
        .result()
    }

    /// All that was fetched.
    pub(crate) fn results(&self) -> &[u64] {
        &self.results
    }

    /// The fetched values of one query.
    pub(crate) fn result(&self, query: u32) -> &[u64] {
        let values = self.values_per_query();
        &self.results[query as usize * values..][..values]
    }

    fn release(&mut self) {
        let pool = std::mem::take(&mut self.pool);
        if std::mem::take(&mut self.capacity) > 0 {
            // SAFETY: the pool is this device's, and is destroyed after every frame that could use it.
            self.device.retire(move |raw| unsafe { raw.destroy_query_pool(pool, None) });
        }
    }
}

impl Drop for Queries {
    fn drop(&mut self) {
        self.release();
    }
}

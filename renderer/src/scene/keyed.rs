//! Values under keys that go stale when their value is removed.

/// The low bits of a key, which are its value's index. The rest count how often that index has been used.
const INDEX_BITS: u32 = 20;

pub(super) struct Keyed<T> {
    entries: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
}

pub(super) fn index_of(key: u32) -> u32 {
    key % (1 << INDEX_BITS)
}

impl<T> Keyed<T> {
    /// The most values.
    pub(super) const LIMIT: u32 = 1 << INDEX_BITS;

    pub(super) fn new() -> Self {
        Self { entries: Vec::new(), free: Vec::new() }
    }

    /// Takes a free index if there is one, or else the next. `None` if that would be `limit`.
    pub(super) fn insert(&mut self, value: T, limit: u32) -> Option<u32> {
        let index = self.free.pop().unwrap_or(self.entries.len() as u32);
        if index as usize == self.entries.len() && index < limit {
            self.entries.push((index, None));
        }
        let (key, place) = self.entries.get_mut(index as usize)?;
        *place = Some(value);
        Some(*key)
    }

    pub(super) fn remove(&mut self, key: u32) -> Option<T> {
        self.get(key)?;
        self.free.push(index_of(key));
        let entry = &mut self.entries[index_of(key) as usize];
        entry.0 = key.wrapping_add(Self::LIMIT);
        entry.1.take()
    }

    pub(super) fn get(&self, key: u32) -> Option<&T> {
        self.entries.get(index_of(key) as usize).filter(|entry| entry.0 == key)?.1.as_ref()
    }

    pub(super) fn get_mut(&mut self, key: u32) -> Option<&mut T> {
        self.entries.get_mut(index_of(key) as usize).filter(|entry| entry.0 == key)?.1.as_mut()
    }

    /// The key of the value at an index.
    pub(super) fn key_at(&self, index: u32) -> Option<u32> {
        self.entries.get(index as usize).filter(|entry| entry.1.is_some()).map(|entry| entry.0)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        self.entries.iter_mut().filter_map(|(key, value)| Some((*key, value.as_mut()?)))
    }
}

//! Many codes in one buffer.

/// Codes of one width, back to back. There is no `Debug`, as they are secret.
#[derive(Clone)]
pub struct Codes {
    width: usize,
    bytes: Vec<u8>,
}

impl Codes {
    pub fn new(width: usize) -> Self {
        Self::with_capacity(width, 0)
    }

    pub fn with_capacity(width: usize, count: usize) -> Self {
        Self { width, bytes: Vec::with_capacity(width * count) }
    }

    pub fn repeat(code: &[u8], count: usize) -> Self {
        Self { width: code.len(), bytes: code.repeat(count) }
    }

    /// Appends one code, or several that lie back to back.
    #[inline]
    pub fn push(&mut self, codes: &[u8]) {
        debug_assert_eq!(codes.len() % self.width, 0);
        self.bytes.extend_from_slice(codes);
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn slice(&self, codes: std::ops::Range<usize>) -> &[u8] {
        &self.bytes[codes.start * self.width..codes.end * self.width]
    }

    /// Removes a code by moving the last into its place.
    pub fn swap_remove(&mut self, at: usize) {
        let last = self.bytes.len() - self.width;
        self.bytes.copy_within(last.., at * self.width);
        self.bytes.truncate(last);
    }

    pub fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, u8> {
        self.bytes.chunks_exact_mut(self.width)
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.width)
    }
}

use std::ops::{Index, Range};

use bytemuck::Pod;

use crate::Result;
use crate::memory::large_vec;
use crate::storage::{Array, Reader, Writer};

/// Rows of different lengths in one flat array, of fewer than 2^32 items.
#[derive(Clone, Debug)]
pub struct Ragged<T: 'static> {
    items: Array<T>,
    /// One more than there are rows.
    bounds: Array<u32>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Array::default(), bounds: vec![0].into() }
    }
}

impl<T> Ragged<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All rows, end to end.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where each row starts in [`Self::items`], and where the last one ends.
    #[inline]
    pub fn bounds(&self) -> &[u32] {
        &self.bounds
    }

    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        let bounds = self.bounds();
        bounds[row] as usize..bounds[row + 1] as usize
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        let items = self.items();
        self.bounds.windows(2).map(move |ends| &items[ends[0] as usize..ends[1] as usize])
    }
}

impl<T: Clone> Ragged<T> {
    /// Rows with `items` items between them, laid out to be read at random.
    pub fn large(items: usize, rows: impl ExactSizeIterator<Item: IntoIterator<Item = T>>) -> Self {
        let mut ragged =
            Self { items: large_vec(items).into(), bounds: large_vec(rows.len() + 1).into() };
        ragged.end_row();
        rows.for_each(|row| ragged.push(row));
        ragged
    }

    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.to_mut().extend(row);
        self.end_row();
    }

    /// Adds the row that `append` puts after all earlier items.
    #[inline]
    pub(crate) fn push_with(&mut self, append: impl FnOnce(&mut Vec<T>)) {
        append(self.items.to_mut());
        self.end_row();
    }

    /// Adds an item to the row that the next [`Self::end_row`] completes.
    #[inline]
    pub fn push_item(&mut self, item: T) {
        self.items.to_mut().push(item);
    }

    #[inline]
    pub fn end_row(&mut self) {
        let end = u32::try_from(self.items.len()).expect("fewer than 2^32 items");
        self.bounds.to_mut().push(end);
    }

    pub fn reserve(&mut self, rows: usize, items: usize) {
        self.bounds.to_mut().reserve_exact(rows);
        self.items.to_mut().reserve_exact(items);
    }

    /// A copy without the empty rows at the end, but with at least the first `rows`.
    pub fn trimmed(&self, rows: usize) -> Self {
        let filled = self.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1);
        let bounds = &self.bounds[..=filled.max(rows).min(self.len())];
        Self { items: self.items.clone(), bounds: bounds.to_vec().into() }
    }

    pub fn clear(&mut self) {
        self.items.to_mut().clear();
        self.bounds.to_mut().truncate(1);
    }
}

impl<T: Pod> Ragged<T> {
    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.array(&self.items)?;
        writer.array(&self.bounds)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let ragged = Self { items: reader.array()?, bounds: reader.array()? };
        let end = ragged.bounds.last().map(|&end| end as usize);
        if end != Some(ragged.items.len()) || !ragged.bounds.is_sorted() {
            return Err(reader.damaged("a table's rows do not add up"));
        }
        Ok(ragged)
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.range(row)]
    }
}

impl<T: Clone, Row: IntoIterator<Item = T>> FromIterator<Row> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut ragged = Self::default();
        rows.into_iter().for_each(|row| ragged.push(row));
        ragged
    }
}

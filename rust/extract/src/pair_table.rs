use bytemuck::Pod;
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Ragged, Result, WordId};

/// A value for some pairs of words, with a row for each first word.
#[derive(Default)]
pub struct PairTable<Value: 'static> {
    /// Sorted in each row.
    seconds: Ragged<WordId>,
    /// One for each item of `seconds`.
    values: Array<Value>,
}

impl<Value: Pod + Default> PairTable<Value> {
    /// `entries` are sorted by their word.
    pub fn push_row(&mut self, entries: impl Iterator<Item = (WordId, Value)>) {
        for (second, value) in entries {
            self.seconds.push_item(second);
            self.values.to_mut().push(value);
        }
        self.seconds.end_row();
    }

    pub fn rows(&self) -> usize {
        self.seconds.len()
    }

    /// The default value for a pair that has none.
    #[inline]
    pub fn get(&self, first: WordId, second: WordId) -> Value {
        let row = self.seconds.range(first as usize);
        let found = self.seconds.items()[row.clone()].binary_search(&second);
        found.map_or_else(|_| Value::default(), |at| self.values[row.start + at])
    }

    pub fn fits(&self, rows: usize) -> bool {
        self.rows() == rows && self.values.len() == self.seconds.items().len()
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.seconds.write(writer)?;
        writer.array(&self.values)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self { seconds: Ragged::read(reader)?, values: reader.array()? })
    }
}

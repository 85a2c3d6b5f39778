//! Binary model files: a header, then flat little-endian arrays that are used in place.
//!
//! The header is `GROUNDMT`, eight bytes that name the kind of file, and a `u64` format version.
//! Each array is its length in bytes as a `u64`, zeros up to a multiple of 64, and its items.
//! The file ends with the XXH3 checksum of all bytes before it, which is checked on opening.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Error, Interrupt, Result};

const MAGIC: &[u8; 8] = b"GROUNDMT";
const ALIGNMENT: usize = 64;
/// Stays in the processor's cache between being copied and being summed.
const CHECKED_BLOCK_BYTES: usize = 1 << 16;
const WRITTEN_BLOCK_BYTES: usize = 1 << 21;

const _: () = assert!(cfg!(target_endian = "little"), "model files are little-endian");

/// Identifies a kind of file and the version of its layout.
#[derive(Clone, Copy)]
pub struct Format {
    pub tag: &'static [u8; 8],
    /// For messages, such as "language model".
    pub name: &'static str,
    pub version: u64,
}

/// Items in memory or in a mapped file. Hot loops should borrow the slice once.
#[derive(Clone, Debug)]
pub struct Array<T: 'static>(Backing<T>);

#[derive(Clone, Debug)]
enum Backing<T: 'static> {
    Owned(Vec<T>),
    Mapped { items: &'static [T], _file: Arc<Mmap> },
}

impl<T: Clone> Array<T> {
    /// Copies a mapped array into memory first.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Backing::Mapped { items, .. } = self.0 {
            self.0 = Backing::Owned(items.to_vec());
        }
        match &mut self.0 {
            Backing::Owned(items) => items,
            Backing::Mapped { .. } => unreachable!(),
        }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Backing::Owned(items) => items,
            Backing::Mapped { items, .. } => items,
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Backing::Owned(items))
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// Writes in place: callers pass a fresh path and rename it, as the old file may be mapped.
pub struct Writer<'a> {
    file: BufWriter<File>,
    path: &'a Path,
    position: usize,
    checksum: Xxh3Default,
    interrupt: &'a Interrupt,
}

impl<'a> Writer<'a> {
    pub fn create(path: &'a Path, format: Format, interrupt: &'a Interrupt) -> Result<Self> {
        let file = BufWriter::new(File::create(path).map_err(Error::io(path))?);
        let mut writer = Self { file, path, position: 0, checksum: Xxh3Default::new(), interrupt };
        writer.bytes(MAGIC)?;
        writer.bytes(format.tag)?;
        writer.number(format.version)?;
        Ok(writer)
    }

    pub fn number(&mut self, number: u64) -> Result<()> {
        self.bytes(&number.to_le_bytes())
    }

    pub fn array<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        self.number(size_of_val(items) as u64)?;
        self.bytes(&[0; ALIGNMENT][..self.position.next_multiple_of(ALIGNMENT) - self.position])?;
        self.bytes(bytemuck::cast_slice(items))
    }

    pub fn finish(mut self) -> Result<()> {
        self.number(self.checksum.digest())?;
        self.file.flush().map_err(Error::io(self.path))
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.position += bytes.len();
        bytes.chunks(WRITTEN_BLOCK_BYTES).try_for_each(|block| {
            self.interrupt.check()?;
            self.checksum.update(block);
            self.file.write_all(block).map_err(Error::io(self.path))
        })
    }
}

/// Reads what a [`Writer`] wrote, in the same order.
pub struct Reader {
    file: Arc<Mmap>,
    path: PathBuf,
    position: usize,
}

impl Reader {
    pub fn open(path: &Path, format: Format, interrupt: &Interrupt) -> Result<Self> {
        let source = File::open(path).map_err(Error::io(path))?;
        if source.metadata().map_err(Error::io(path))?.is_dir() {
            return Err(Error::Input(format!(
                "{}: a folder, not a {}",
                path.display(),
                format.name
            )));
        }
        // SAFETY: we replace model files by renaming and never change them in place.
        let file = Arc::new(unsafe { Mmap::map(&source) }.map_err(Error::io(path))?);
        let header = [*MAGIC, *format.tag].concat();
        let mut reader = Self { file, path: path.to_owned(), position: header.len() };
        if !reader.file.starts_with(&header) {
            return Err(reader.damaged(format!("not a groundmt {}", format.name)));
        }
        match reader.number()? {
            version if version == format.version => reader.checked(source, interrupt),
            version => Err(reader.damaged(format!(
                "format version {version}, but this groundmt reads version {}",
                format.version
            ))),
        }
    }

    /// Reads from `source`, as a pass over the mapping would make all of its pages resident.
    fn checked(self, mut source: File, interrupt: &Interrupt) -> Result<Self> {
        let (content, expected) = self.file.split_last_chunk().expect("the header is longer");
        let (mut checksum, mut block) = (Xxh3Default::new(), vec![0; CHECKED_BLOCK_BYTES]);
        for length in content.chunks(CHECKED_BLOCK_BYTES).map(<[u8]>::len) {
            interrupt.check()?;
            source.read_exact(&mut block[..length]).map_err(Error::io(&self.path))?;
            checksum.update(&block[..length]);
        }
        if checksum.digest() != u64::from_le_bytes(*expected) {
            return Err(self.damaged("the file is cut short or damaged: its checksum is wrong"));
        }
        Ok(self)
    }

    pub fn number(&mut self) -> Result<u64> {
        Ok(bytemuck::pod_read_unaligned(self.bytes(size_of::<u64>())?))
    }

    pub fn array<T: Pod>(&mut self) -> Result<Array<T>> {
        let length = self.number()? as usize;
        self.position = self.position.next_multiple_of(ALIGNMENT);
        let Ok(items) = bytemuck::try_cast_slice::<u8, T>(self.bytes(length)?) else {
            return Err(self.damaged("an array has an impossible length"));
        };
        // SAFETY: the array keeps the mapping alive, and lends its items no longer than it lives.
        let items = unsafe { std::slice::from_raw_parts(items.as_ptr(), items.len()) };
        Ok(Array(Backing::Mapped { items, _file: self.file.clone() }))
    }

    pub fn damaged(&self, reason: impl Into<String>) -> Error {
        Error::Damaged { path: self.path.clone(), reason: reason.into() }
    }

    fn bytes(&mut self, length: usize) -> Result<&[u8]> {
        let start = self.position;
        self.position = start.saturating_add(length);
        self.file.get(start..self.position).ok_or_else(|| self.damaged("the file is cut short"))
    }
}

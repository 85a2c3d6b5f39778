use groundmt_text::storage::{Reader, Writer};
use groundmt_text::{Error, Result};

pub const MOST_GAPS: usize = 4;
pub const MOST_SYMBOLS: usize = 20;
pub const LONGEST_SPAN: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Features {
    Cdec,
    Standard,
}

impl std::str::FromStr for Features {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "cdec" => Ok(Self::Cdec),
            "standard" => Ok(Self::Standard),
            _ => Err(Error::Input(format!("features must be cdec or standard, not {name:?}"))),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many of a pattern's matches to extract from: all for `None`.
    pub(crate) sample_size: Option<usize>,
    /// In words, on either side.
    pub(crate) max_span: usize,
    /// Words and gaps on the source side.
    pub(crate) max_symbols: usize,
    pub(crate) max_gaps: usize,
    /// Whether phrases and gaps may begin or end with an unaligned word.
    pub(crate) loose: bool,
    pub(crate) features: Features,
    /// Whether rules get the features of lexicalised reordering.
    pub(crate) reordering: bool,
    /// How many of a source side's commonest rules are kept: all for `None`.
    pub(crate) max_translations: Option<usize>,
}

impl Settings {
    pub fn new(
        sample_size: Option<i64>,
        max_span: i64,
        max_symbols: i64,
        max_gaps: i64,
        loose: bool,
        features: Features,
        reordering: bool,
    ) -> Result<Self> {
        if reordering && max_gaps != 0 {
            return Err(Error::Input("reordering is for phrases, so max_gaps must be 0".into()));
        }
        let sample_size =
            sample_size.map(|size| checked("sample_size", size, 1, u32::MAX as usize));
        Ok(Self {
            sample_size: sample_size.transpose()?,
            max_span: checked("max_span", max_span, 1, LONGEST_SPAN)?,
            max_symbols: checked("max_symbols", max_symbols, 1, MOST_SYMBOLS)?,
            max_gaps: checked("max_gaps", max_gaps, 0, MOST_GAPS)?,
            loose,
            features,
            reordering,
            max_translations: None,
        })
    }

    pub fn with_max_translations(self, limit: Option<i64>) -> Result<Self> {
        let limit = limit.map(|limit| checked("max_translations", limit, 1, u32::MAX as usize));
        Ok(Self { max_translations: limit.transpose()?, ..self })
    }

    pub(crate) fn write(&self, writer: &mut Writer) -> Result<()> {
        let Self {
            sample_size, max_span, max_symbols, max_gaps, loose, features, reordering, ..
        } = *self;
        let flags = [loose, features == Features::Standard, reordering];
        let flags = flags.into_iter().rfold(0, |later, flag| later << 1 | usize::from(flag));
        [
            sample_size.unwrap_or(0),
            max_span,
            max_symbols,
            max_gaps,
            flags,
            self.max_translations.unwrap_or(0),
        ]
        .into_iter()
        .try_for_each(|number| writer.number(number as u64))
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self> {
        let mut number = || reader.number().map(|number| number as i64);
        let sample_size = Some(number()?).filter(|&size| size != 0);
        let [max_span, max_symbols, max_gaps, flags] = [number()?, number()?, number()?, number()?];
        let max_translations = Some(number()?).filter(|&limit| limit != 0);
        let [loose, is_standard, reordering] = [0, 1, 2].map(|bit| flags >> bit & 1 == 1);
        let features = if is_standard { Features::Standard } else { Features::Cdec };
        Self::new(sample_size, max_span, max_symbols, max_gaps, loose, features, reordering)
            .and_then(|settings| settings.with_max_translations(max_translations))
            .map_err(|error| reader.damaged(error.to_string()))
    }
}

fn checked(name: &str, value: i64, least: usize, most: usize) -> Result<usize> {
    let mistake = || Error::Input(format!("{name} must be from {least} to {most}, not {value}"));
    value.try_into().ok().filter(|value| (least..=most).contains(value)).ok_or_else(mistake)
}

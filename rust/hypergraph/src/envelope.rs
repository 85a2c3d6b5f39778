//! Upper envelopes of lines `intercept + step * slope`: what scores highest along a direction.

use smallvec::{SmallVec, smallvec};

use crate::semiring::Value;

#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// Whose score it is: an entry of a list, or an edge.
    pub owner: u32,
}

impl Line {
    /// The step where `steeper` overtakes this line.
    #[inline]
    fn crossing(&self, steeper: &Line) -> f64 {
        (self.intercept - steeper.intercept) / (steeper.slope - self.slope)
    }

    /// Proportional to how far this line passes above the point where the two others cross.
    #[inline]
    fn lead(&self, flatter: &Line, steeper: &Line) -> f64 {
        (self.intercept - flatter.intercept) * (steeper.slope - flatter.slope)
            - (steeper.intercept - flatter.intercept) * (self.slope - flatter.slope)
    }
}

/// A line, and the step from which it is the highest.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: f64,
    pub line: Line,
}

/// Segments from left to right. Of identical lines, the first that was added wins.
#[derive(Clone, Debug, Default)]
pub struct Envelope(SmallVec<[Segment; 3]>);

impl Envelope {
    #[inline]
    pub fn of_line(line: Line) -> Self {
        Self(smallvec![Segment { start: f64::NEG_INFINITY, line }])
    }

    /// By quickhull, which drops most lines after two looks at them. There must be a line.
    pub fn of_lines(intercepts: &[f64], slopes: &[f64]) -> Self {
        let lines = (0..).zip(intercepts.iter().zip(slopes));
        let lines = lines.map(|(owner, (&intercept, &slope))| Line { slope, intercept, owner });
        let mut flattest = Line { slope: slopes[0], intercept: intercepts[0], owner: 0 };
        let (mut highest, mut steepest) = (flattest, flattest);
        for line in lines.clone() {
            if (line.slope, flattest.intercept) < (flattest.slope, line.intercept) {
                flattest = line;
            }
            if line.intercept > highest.intercept {
                highest = line;
            }
            if (line.slope, line.intercept) > (steepest.slope, steepest.intercept) {
                steepest = line;
            }
        }
        let mut contenders = Vec::with_capacity(slopes.len() / 2);
        contenders.extend(lines.filter(|line| {
            (line.lead(&flattest, &highest) > 0.0) | (line.lead(&highest, &steepest) > 0.0)
        }));
        let mut envelope = Self::of_line(flattest);
        envelope.bridge(&mut contenders, 0, flattest, highest);
        envelope.bridge(&mut contenders, 0, highest, steepest);
        envelope
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The highest line at that step.
    pub fn at(&self, step: f64) -> Line {
        self.0[self.0.partition_point(|segment| segment.start <= step) - 1].line
    }

    /// A step inside each segment.
    pub fn inner_steps(&self) -> impl Iterator<Item = f64> {
        (0..self.0.len()).map(|n| match (self.0[n].start, self.end(n)) {
            (f64::NEG_INFINITY, f64::INFINITY) => 0.0,
            (f64::NEG_INFINITY, end) => end - end.abs() - 1.0,
            (start, f64::INFINITY) => start + start.abs() + 1.0,
            (start, end) => start.midpoint(end),
        })
    }

    #[inline]
    fn end(&self, segment: usize) -> f64 {
        self.0.get(segment + 1).map_or(f64::INFINITY, |next| next.start)
    }

    /// Adds the lines of `stack[from..]` that win between the two, and then `steeper`.
    fn bridge(&mut self, stack: &mut Vec<Line>, from: usize, flatter: Line, steeper: Line) {
        let end = stack.len();
        let (mut top, mut top_lead) = (None, 0.0);
        for at in from..end {
            let (line, lead) = (stack[at], stack[at].lead(&flatter, &steeper));
            if (lead > 0.0) & (flatter.slope < line.slope) & (line.slope < steeper.slope) {
                stack.push(line);
                if lead > top_lead {
                    (top, top_lead) = (Some(line), lead);
                }
            }
        }
        match top {
            Some(top) => {
                self.bridge(stack, end, flatter, top);
                self.bridge(stack, end, top, steeper);
            }
            None => self.push(steeper),
        }
        stack.truncate(end);
    }

    /// Adds a line that is at least as steep as any so far.
    #[inline]
    fn push(&mut self, line: Line) {
        while let Some(last) = self.0.last() {
            if line.slope > last.line.slope {
                let start = last.line.crossing(&line);
                if start > last.start {
                    return self.0.push(Segment { start, line });
                }
            } else if line.intercept <= last.line.intercept {
                return;
            }
            self.0.pop();
        }
        self.0.push(Segment { start: f64::NEG_INFINITY, line });
    }
}

/// The semiring of Kumar et al. (2009): the maximum, and the sum, at every step at once.
impl Value for Envelope {
    fn add(self, other: Self) -> Self {
        let mut sum = Self(SmallVec::with_capacity(self.0.len() + other.0.len()));
        let mut others = other.0.iter().map(|segment| segment.line).peekable();
        for Segment { line, .. } in &self.0 {
            while let Some(flatter) = others.next_if(|other| other.slope < line.slope) {
                sum.push(flatter);
            }
            sum.push(*line);
        }
        others.for_each(|line| sum.push(line));
        sum
    }

    /// The lines keep the owners that they have in `self`.
    fn multiply(self, other: &Self) -> Self {
        let mut product = Self(SmallVec::with_capacity(self.0.len() + other.0.len() - 1));
        let (mut left, mut right, mut start) = (0, 0, f64::NEG_INFINITY);
        while start < f64::INFINITY {
            let (own, factor) = (self.0[left].line, other.0[right].line);
            let (slope, intercept) = (own.slope + factor.slope, own.intercept + factor.intercept);
            product.0.push(Segment { start, line: Line { slope, intercept, ..own } });
            let (left_end, right_end) = (self.end(left), other.end(right));
            start = left_end.min(right_end);
            left += usize::from(left_end == start);
            right += usize::from(right_end == start);
        }
        product
    }
}

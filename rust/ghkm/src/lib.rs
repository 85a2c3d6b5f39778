//! Translation rules from aligned trees and strings.

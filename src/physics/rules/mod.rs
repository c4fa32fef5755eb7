//! The rules that both back ends follow. The shaders get their numbers from here.

mod contacts;
mod own_step;
pub mod relativity;
mod scheme;
mod shared_step;

pub use contacts::{CONTACT_RULE, ContactLimit, Contacts, speed_at_contact};
pub use own_step::{OwnStepRule, Wish};
pub use relativity::Relativity;
pub use scheme::Scheme;
pub use shared_step::StepRule;

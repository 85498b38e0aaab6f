//! Fills in differentiability witnesses and differentiable function values.

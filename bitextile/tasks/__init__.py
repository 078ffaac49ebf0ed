"""The steps: frames in, frames out. A folder for each stage."""

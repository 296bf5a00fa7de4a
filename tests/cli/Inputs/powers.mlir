// Expanding a power to exp(y * log(x)) is right only where x is not negative.
func.func @powers(%x: f32) -> (f32, f32) {
  %magnitude = math.absf %x : f32
  %harmless = math.powf %magnitude, %magnitude : f32
  %whole = math.floor %x : f32
  %signed = math.powf %x, %whole : f32
  return %harmless, %signed : f32, f32
}

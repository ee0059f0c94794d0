// Particles with no state: each follows from its index and the time, and is born anew when it dies.

#define BLENDED
#include "procedural/generator.glsl"

#define EMITTER(tile) Ptr_Emitter(tile.parameters).at[0]

// Smaller particles are drawn at this size in pixels, and fainter, so that they do not flicker.
const float LEAST_PIXELS = 1.5;

struct Strip {
    vec3 center;
    // Half its extent each way.
    vec3 across;
    vec3 along;
    vec4 color;
    // 1 for each of the two directions in which alpha falls off.
    vec2 soft;
};

// The share to keep of an emitter whose particles are below a pixel.
float kept_particles(Tile tile) {
    Emitter emitter = EMITTER(tile);
    float pixels = max(emitter.sizes.x, emitter.sizes.y) * pixels_per_unit(tile);
    return emitter.sprite == SPRITE_POINT ? 1.0 : min(emitter.sprite == SPRITE_LINE ? pixels : pixels * pixels, 1.0);
}

Plan plan_tile(Tile tile) {
    uint kept = uint(ceil(float(EMITTER(tile).count) * kept_particles(tile)));
    return Plan(min(kept - min(kept, tile.index * TILE_PARTICLES), TILE_PARTICLES), 4u);
}

vec3 in_ball(uint seed) {
    vec3 random = vec3(uvec3(seed) >> uvec3(0, 11, 22) & uvec3(2047u, 2047u, 1023u)) / vec3(2048.0, 2048.0, 1024.0);
    float height = 2.0 * random.x - 1.0, angle = 2.0 * PI * random.y - PI;
    return vec3(sqrt(1.0 - height * height) * vec2(cos(angle), sin(angle)), height).xzy * pow(random.z + 1e-3, 1.0 / 3.0);
}

Strip make_strip(Tile tile, Plan plan, uint index) {
    Emitter emitter = EMITTER(tile);
    uint number = tile.index * TILE_PARTICLES + index, seed = SOURCE(tile.source).seed;
    float rate = 1.0 / emitter.lifetime, lives = cycles(tile.now, rate) + spread_evenly(seed, number).x;
    seed = scramble(seed + number + 0x9e3779b9u * uint(int(floor(tile.now.time.x * rate)) + int(floor(lives))));
    float life = fract(lives), age = life * emitter.lifetime;

    // The integrals of the decay of velocity, once and twice. Their series serve where the closed forms would cancel.
    float slowed = emitter.drag * age, decay = exp(-slowed);
    vec2 integrals = slowed < 0.05 ? vec2(1.0 - slowed / 2.0, 0.5 - slowed / 6.0)
                                   : vec2(1.0 - decay, 1.0 - (1.0 - decay) / slowed) / slowed;
    integrals *= vec2(age, age * age);
    vec3 launch = emitter.velocity + emitter.spread * in_ball(seed);
    vec3 center = tile.now.placement.translation + emitter.radius * in_ball(scramble(seed));
    center += launch * integrals.x + emitter.acceleration * integrals.y;

    vec4 color = mix(emitter.colors[0], emitter.colors[1], life);
    color.rgb = add_haze(push.lighting, color.rgb * (emitter.glow > 0.0 ? vec3(emitter.glow) : speck_radiance(center)), center);
    color.a *= min(16.0 * min(life, 1.0 - life), 1.0);

    float pixel = pixel_size(center), size = mix(emitter.sizes.x, emitter.sizes.y, life);
    vec3 right = screen_right(), down = screen_down();
    if (emitter.sprite == SPRITE_POINT) return Strip(center, 0.5 * size * pixel * right, 0.5 * size * pixel * down, color, vec2(0.0));

    float drawn = max(size, LEAST_PIXELS * pixel), kept = kept_particles(tile);
    float thinned = mix(1.0, thinned_area((float(number) + 0.5) / float(emitter.count), kept), min(4.0 - 4.0 * kept, 1.0));
    color.a *= thinned * size / drawn;
    if (emitter.sprite == SPRITE_BILLBOARD) {
        color.a *= size / drawn;
        return Strip(center, 0.5 * drawn * right, 0.5 * drawn * down, color, vec2(1.0));
    }
    vec3 trail = (launch * decay + emitter.acceleration * integrals.x) * min(emitter.trail, age), to_eye = towards_eye(center);
    vec3 across = 0.5 * drawn * normalize(cross(trail, to_eye) + 1e-9 * right);
    return Strip(center - 0.5 * trail, across, 0.5 * trail + cross(to_eye, across), color, vec2(1.0, 0.0));
}

Vertex make_vertex(Strip particle, uint index, Moment moment) {
    vec2 corner = vec2(index & 1u, index >> 1) * 2.0 - 1.0;
    return Vertex(particle.center + corner.x * particle.across + corner.y * particle.along, particle.color, corner * particle.soft);
}

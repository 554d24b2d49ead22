/* How a road looks from a car like Udacity's, and how that car follows its steering wheel. Roads are drawn
 * and paths are shown with it. */
#pragma once

/* Its frames are squashed to a square of this side, and the focal lengths are in those pixels. */
#define DV_ROAD_SIDE 100
#define DV_ROAD_FOCAL_X 137.0
#define DV_ROAD_FOCAL_Y 183.0
#define DV_ROAD_HORIZON 48.0      /* Its usual row */
#define DV_ROAD_CAMERA_HEIGHT 1.4 /* In metres */

/* The wheelbase in metres times the steering ratio: a bend's radius times the angle that it takes. */
#define DV_ROAD_STEERING_LENGTH 42.0

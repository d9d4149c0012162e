# Takes a cure to a station, builds far from one, or drives to the worst cities.
name: course_example

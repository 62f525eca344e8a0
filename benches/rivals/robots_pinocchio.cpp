// Times Pinocchio on a robot that is read from the standard input, at the states of `mechanisms.py`.

#include <pinocchio/algorithm/aba-derivatives.hpp>
#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/algorithm/crba.hpp>
#include <pinocchio/algorithm/rnea.hpp>

#include <chrono>
#include <iostream>

namespace pin = pinocchio;
constexpr int STATES = 64;

template <int Rows, int Columns> Eigen::Matrix<double, Rows, Columns> read() {
    Eigen::Matrix<double, Rows, Columns> matrix;
    for (int row = 0; row < Rows; ++row)
        for (int column = 0; column < Columns; ++column) std::cin >> matrix(row, column);
    return matrix;
}

template <class Method> double nanoseconds(Method method) {
    auto least = std::chrono::nanoseconds::max();
    for (int pass = 0; pass < 200; ++pass) {
        const auto clock = std::chrono::steady_clock::now();
        for (int k = 0; k < STATES; ++k) method(k);
        least = std::min(least, std::chrono::steady_clock::now() - clock);
    }
    return double(least.count()) / STATES;
}

int main() {
    pin::Model model;
    for (int parent; std::cin >> parent;) {
        const auto attitude = read<3, 3>();
        const pin::SE3 placement(attitude, read<3, 1>());
        const double mass = read<1, 1>()(0);
        const auto centre = read<3, 1>();
        const auto joint = model.addJoint(parent + 1, pin::JointModelRZ(), placement, std::to_string(model.nv));
        model.appendBodyToJoint(joint, pin::Inertia(mass, centre, read<3, 3>()));
    }
    pin::Data data(model);
    std::vector<Eigen::VectorXd> waves(STATES + 1, Eigen::VectorXd(model.nv));
    for (int k = 0; k <= STATES; ++k)
        for (int i = 0; i < model.nv; ++i) waves[k][i] = std::sin(k + i * i);
    const Eigen::VectorXd torques = Eigen::VectorXd::Zero(model.nv);

    // It has two of the algorithms in two sets of axes, and gets the faster.
    const auto faster = [](auto method) {
        return std::min(nanoseconds([&](int k) { method(k, pin::Convention::LOCAL); }),
                        nanoseconds([&](int k) { method(k, pin::Convention::WORLD); }));
    };
    std::cout.precision(17);
    std::cout << "derivative "
              << faster([&](int k, auto axes) { pin::aba(model, data, waves[k], waves[k + 1], torques, axes); })
              << "\nmass_matrix " << faster([&](int k, auto axes) { pin::crba(model, data, waves[k], axes); })
              << "\njacobian "
              << nanoseconds([&](int k) { pin::computeABADerivatives(model, data, waves[k], waves[k + 1], torques); })
              << "\ninverse_dynamics "
              << nanoseconds([&](int k) { pin::rnea(model, data, waves[k], waves[k + 1], waves[k]); });
    std::cout << "\nanswer " << pin::aba(model, data, waves[0], waves[1], torques)[model.nv - 1] << '\n';
}
